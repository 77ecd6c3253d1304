// The half of untyped_text.hpp that wraps values.

#include "spelling.hpp"
#include "untyped_text.hpp"

#include <keel/json/string_printing.hpp>
#include <keel/json/text_buffer.hpp>
#include <keel/json/text_outline.hpp>
#include <keel/json/value_typer.hpp>

#include <algorithm>
#include <utility>

namespace tool::merging {
namespace {

using kind = json_tape::kind;
using node = json_tape::node;
using role = handle_guesser::role;

/// The constants of all wires that give no type.
detail::json_nodes bare_constants(const json_tape& tape) {
    detail::json_nodes found;
    const auto look_in = [&](node wires) {
        for (const node wire : tape.values_in(wires)) {
            for (const node constant : tape.values_in(tape.find(wire, "with"))) {
                if (!tape.is(constant, kind::null) &&
                    !detail::value_typer::has_type(tape, constant)) {
                    found.push_back(constant);
                }
            }
        }
    };
    if (tape.text().find("\"with\"") != std::string_view::npos) {
        for (const node each : tape.values_in(tape.find(0, "objects"))) {
            look_in(tape.find(each, "$wires"));
        }
        look_in(tape.find(0, "wires"));
    }
    return found;
}

/// One call of `wrap_untyped`.
class wrapper {
public:
    wrapper(const json_tape& tape, side which, const text_schemas& schemas,
            const handle_guesser& handles)
        : tape_(tape), which_(which), schemas_(schemas), handles_(handles) {
        for_each_field(tape, [&](const field_key& name, node value) { fields_[value] = name; });
        for (const node each : bare_constants(tape)) {
            constants_.insert(each);
        }
    }

    wrapped_text run() {
        out_ += '{';
        if (!detail::has_outline(tape_)) {
            out_ += "\"root\":";
            write(0);
            out_ += ',';
        } else {
            for (const node each : tape_.values_in(0)) {
                if (tape_.string(each - 1) != "schema") {
                    write_item(0, each);
                }
            }
        }
        write_schema();
        out_ += '}';
        return {out_.take(), std::move(offsets_)};
    }

private:
    void quote(std::string_view text) { static_cast<void>(detail::append_quoted(out_, text)); }

    void key(std::string_view name) {
        quote(name);
        out_ += ':';
    }

    /// Adds the line ends that the text has before a node, so that errors give the right line.
    void keep_lines(node at) {
        for (; copied_ < tape_.offset(at); ++copied_) {
            out_ += tape_.text()[copied_] == '\n' ? "\n" : "";
        }
    }

    /// A comma may follow the last item.
    void write_item(node container, node item) {
        if (tape_.is(container, kind::object)) {
            keep_lines(item - 1);
            key(tape_.string(item - 1));
        }
        write(item);
        out_ += ',';
    }

    void write(node at) {
        keep_lines(at);
        const auto field = fields_.find(at);
        if (field != fields_.end()) {
            offsets_[out_.size()] = field->second;
        }
        const text_schemas::declared_field* const declared =
            field == fields_.end() ? nullptr : schemas_.find(which_, field->second);
        if (declared != nullptr && declared->is_untyped) {
            wrap(at, std::string{field->second.second});
        } else if (constants_.contains(at)) {
            out_ += concatenate({"{\"$type\":\"", untyped_field, "\",\"$value\":"});
            wrap(at, {});
            out_ += '}';
        } else if (tape_.is_container(at)) {
            out_ += tape_.is(at, kind::array) ? '[' : '{';
            for (const node each : tape_.values_in(at)) {
                write_item(at, each);
            }
            out_ += tape_.is(at, kind::array) ? ']' : '}';
        } else {
            out_ += tape_.spelling(at);
        }
        if (field != fields_.end()) {
            offsets_[out_.size()] = {};
        }
    }

    /// A constant has no place. It cannot own, and is a handle if it is an id.
    [[nodiscard]] role role_of(node at, std::string_view place) const {
        if (tape_.is(at, kind::string) ? !handles_.is_id(which_, tape_.string(at))
                                       : !tape_.is(at, kind::null) || place.empty()) {
            return role::text;
        }
        return place.empty() ? role::weak : handles_.role_of(place);
    }

    void wrap(node at, const std::string& place) {
        const detail::json_nodes items = tape_.values_in(at);
        const auto place_of = [&](node item) {
            return place.empty() ? place : handle_guesser::place_inside(place, tape_, at, item);
        };
        const std::string inside = tape_.is(at, kind::array) ? place_of(at) : "";
        const role of_items = inside.empty() ? role::text : handles_.role_of(inside);
        out_ += '{';
        key(untyped_field);
        out_ += '{';
        if (const role own = role_of(at, place); own != role::text) {
            key(own == role::owning ? "ref" : "weak");
            copy(tape_, at);
        } else if (!tape_.is_container(at)) {
            key(literal_label);
            quote(tape_.spelling(at));
        } else if (of_items != role::text && std::ranges::all_of(items, [&](node each) {
                       return role_of(each, inside) == of_items;
                   })) {
            key(of_items == role::owning ? "refs" : "weaks");
            copy(tape_, at);
        } else {
            out_ += tape_.is(at, kind::array) ? "\"items\":[" : "\"keys\":{";
            for (const node each : items) {
                if (tape_.is(at, kind::object)) {
                    key(tape_.string(each - 1));
                }
                wrap(each, place_of(each));
                out_ += ',';
            }
            out_ += tape_.is(at, kind::array) ? ']' : '}';
        }
        out_ += "}}";
    }

    void copy(const json_tape& tape, node at) {
        if (!tape.is_container(at)) {
            out_ += tape.spelling(at);
            return;
        }
        out_ += tape.is(at, kind::array) ? '[' : '{';
        for (const node each : tape.values_in(at)) {
            if (tape.is(at, kind::object)) {
                key(tape.string(each - 1));
            }
            copy(tape, each);
            out_ += ',';
        }
        out_ += tape.is(at, kind::array) ? ']' : '}';
    }

    void write_fields(const text_schemas::declaration& type) {
        for (const text_schemas::declared_field& each : type.fields) {
            key(each.key);
            if (each.is_untyped) {
                quote(untyped_field);
            } else {
                copy(*each.type.tape, each.type.at);
            }
            out_ += ',';
        }
    }

    void write_class(const text_schemas::declaration& type) {
        out_ += '{';
        for (const std::string_view name : {"$name", "$bases"}) {
            if (const node own =
                    type.source ? type.source.tape->find(type.source.at, name) : json_tape::none;
                own != json_tape::none) {
                key(name);
                copy(*type.source.tape, own);
                out_ += ',';
            }
        }
        write_fields(type);
        out_ += '}';
    }

    void write_schema() {
        const text_schemas::declarations& all = schemas_.of(which_);
        out_ += "\"schema\":{";
        if (const auto root = all.find(root_key.first); root != all.end()) {
            write_fields(root->second);
        }
        for (const std::string_view section : {"classes", "facets", "enums", "structs"}) {
            key(section);
            out_ += '{';
            for (const auto& [name, each] : all) {
                if (each.section == section) {
                    key(name);
                    if (section == "classes" || section == "facets") {
                        write_class(each);
                    } else {
                        copy(*each.source.tape, each.source.at);
                    }
                    out_ += ',';
                }
            }
            out_ += section == "structs" ? "" : "},";
        }
        const std::string self = concatenate({"\"", untyped_field, "\""});
        out_ +=
            concatenate({self, ":{", self, R"(:{"variant":[[")", literal_label,
                         R"(","string"],["ref","ref"],["weak","weak"],["refs",{"list":"ref"}],)",
                         R"(["weaks",{"list":"weak"}],["items",{"list":)", self,
                         R"(}],["keys",{"map":["string",)", self, "]}]]}}}}"});
    }

    const json_tape& tape_;
    side which_;
    const text_schemas& schemas_;
    const handle_guesser& handles_;
    std::map<node, field_key> fields_;
    std::set<node> constants_;
    detail::text_buffer out_;
    std::map<std::size_t, field_key> offsets_;
    /// The line ends before this offset of the text have been written.
    std::size_t copied_ = 0;
};

} // namespace

bool has_bare_constants(const json_tape& tape) {
    return !bare_constants(tape).empty();
}

wrapped_text wrap_untyped(const json_tape& tape, side which, const text_schemas& schemas,
                          const handle_guesser& handles) {
    return wrapper{tape, which, schemas, handles}.run();
}

} // namespace tool::merging
