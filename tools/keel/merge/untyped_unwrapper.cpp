// The half of untyped_text.hpp that takes the wrappers off.

#include "spelling.hpp"
#include "untyped_text.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tool::merging {
namespace {

using detail::container_kind;
using detail::json_layout;
using kind = json_tape::kind;
using node = json_tape::node;

/// One call of `unwrap_untyped`. It copies the printed text, with the same line breaks.
class unwrapper {
public:
    unwrapper(const json_tape& printed, const text_schemas& schemas, text_habits habits,
              detail::container_kinds& kinds)
        : tape_(printed), schemas_(schemas), habits_(habits), old_kinds_(std::exchange(kinds, {})) {
        out_.kinds = &kinds;
        for (const node each :
             printed.values_in(printed.find(printed.find(0, "schema"), "structs"))) {
            if (printed.find(each, untyped_field) != json_tape::none) {
                wrapper_name_ = printed.string(each - 1);
            }
        }
    }

    std::string run() {
        if (habits_.is_bare) {
            out_.text += bare_prefix;
            copy(tape_, tape_.find(0, "root"));
            out_.text += '}';
            return out_.text.take();
        }
        json_layout::group file{out_, '{', json_layout::many_lines};
        for (const node each : tape_.values_in(0)) {
            if (tape_.string(each - 1) != "schema") {
                file.key(tape_.string(each - 1));
                copy(tape_, each);
            } else if (habits_.has_schema) {
                file.key("schema");
                write_schema(each);
            }
        }
        file.close();
        out_.text += '\n';
        return out_.text.take();
    }

private:
    static bool starts_line(const json_tape& tape, node at) {
        const std::string_view before = tape.text().substr(0, tape.offset(at));
        return before[before.find_last_not_of(" \t")] == '\n';
    }

    /// The alternative that a wrapper holds, or `none` for any other value.
    [[nodiscard]] node contents_of(node at) const {
        const node choice = tape_.find(at, untyped_field);
        return choice == json_tape::none ? choice : choice + 2;
    }

    void copy(const json_tape& tape, node at) {
        if (&tape == &tape_) {
            const node constant = tape.find(at, "$value");
            const node inner = contents_of(constant != json_tape::none ? constant : at);
            if (inner != json_tape::none) {
                unwrap(inner);
                return;
            }
        }
        if (!tape.is_container(at)) {
            out_.text += tape.spelling(at);
            return;
        }
        if (const container_kind type = old_kinds_.find(tape.offset(at));
            &tape == &tape_ && type != container_kind::other) {
            out_.note_kind(type);
        }
        const bool is_array = tape.is(at, kind::array);
        json_layout::group items{out_, is_array ? '[' : '{',
                                 tape.end_of(at) == at + 1 || !starts_line(tape, at + 1)};
        for (const node each : tape.values_in(at)) {
            if (is_array) {
                items.item(starts_line(tape, each));
            } else {
                items.key(tape.string(each - 1));
            }
            copy(tape, each);
        }
        items.close();
    }

    void unwrap(node contents) {
        const std::string_view label = tape_.string(contents - 1);
        if (label == literal_label) {
            out_.text += tape_.string(contents);
        } else if (label == "items" || label == "keys") {
            unwrap_container(contents, label == "keys");
        } else {
            copy(tape_, contents);
        }
    }

    void unwrap_container(node contents, bool has_keys) {
        // A map that repeats a key is printed as pairs.
        const bool has_pairs = has_keys && tape_.is(contents, kind::array);
        const detail::json_nodes items = tape_.values_in(contents);
        const auto inner_of = [&](node item) { return contents_of(has_pairs ? item + 2 : item); };
        const bool is_flat = std::ranges::none_of(
            items, [&](node each) { return tape_.is_container(inner_of(each)); });
        // As in a save, a few numbers take one line, and many go eight to a line.
        const bool has_numbers = is_flat && std::ranges::none_of(items, [&](node each) {
                                     return tape_.string(inner_of(each) - 1) != literal_label ||
                                            tape_.string(inner_of(each)).starts_with('"');
                                 });
        constexpr std::size_t on_a_line = 8;
        if (!has_keys) {
            out_.note_kind(container_kind::list);
        }
        json_layout::group all{out_, has_keys ? '{' : '[',
                               has_numbers && items.size() <= (has_keys ? 4 : on_a_line)};
        for (std::size_t index = 0; index < items.size(); ++index) {
            if (has_keys) {
                all.key(tape_.string(has_pairs ? items[index] + 1 : items[index] - 1));
            } else {
                all.item(!has_numbers || index % on_a_line == 0);
            }
            unwrap(inner_of(items[index]));
        }
        all.close();
    }

    /// The type of a field or the root: as printed, or else as some text had it.
    json_value type_of(std::string_view owner, node printed) {
        if (!tape_.is(printed, kind::string) || tape_.string(printed) != wrapper_name_) {
            return {&tape_, printed};
        }
        for (const side each : newest_first) {
            const auto* const field = schemas_.find(each, {owner, tape_.string(printed - 1)});
            if (field != nullptr && field->type) {
                want_types_of(each, field->type);
                return field->type;
            }
        }
        return {};
    }

    /// Notes the structs and enums that a type of some text mentions.
    void want_types_of(side which, json_value type) {
        for (std::vector<json_value> pending{type}; !pending.empty();) {
            const auto [tape, first] = pending.back();
            pending.pop_back();
            for (node each = first; each != tape->end_of(first); ++each) {
                const auto found = tape->is(each, kind::string)
                                       ? schemas_.of(which).find(tape->string(each))
                                       : schemas_.of(which).end();
                if (found != schemas_.of(which).end() && found->second.source &&
                    wanted_[found->second.section]
                        .emplace(found->first, found->second.source)
                        .second) {
                    pending.push_back(found->second.source);
                }
            }
        }
    }

    [[nodiscard]] bool was_declared(std::string_view name) const {
        return std::ranges::any_of(all_sides, [&](side each) {
            const auto found = schemas_.of(each).find(name);
            return found == schemas_.of(each).end() ? false
                                                    : static_cast<bool>(found->second.source);
        });
    }

    void write_classes(node classes) {
        json_layout::group all{out_, '{', json_layout::many_lines};
        for (const node each : tape_.values_in(classes)) {
            const std::string_view name = tape_.string(each - 1);
            if (!was_declared(name) && tape_.find(each, "$name") == json_tape::none) {
                continue;
            }
            all.key(name);
            json_layout::group fields{out_, '{', json_layout::many_lines};
            for (const node field : tape_.values_in(each)) {
                if (const json_value type =
                        type_of(tape_.find_string(each, "$name", name), field)) {
                    fields.key(tape_.string(field - 1));
                    copy(*type.tape, type.at);
                }
            }
            fields.close();
        }
        all.close();
    }

    void write_schema(node schema) {
        json_layout::group all{out_, '{', json_layout::many_lines};
        if (const json_value root = type_of(root_key.first, tape_.find(schema, "root"))) {
            all.key("root");
            copy(*root.tape, root.at);
        }
        for (const std::string_view section : {"classes", "facets"}) {
            if (const node classes = tape_.find(schema, section); classes != json_tape::none) {
                all.key(section);
                write_classes(classes);
            }
        }
        for (const std::string_view section : {"structs", "enums"}) {
            std::vector<std::pair<std::string_view, json_value>> entries;
            for (const node each : tape_.values_in(tape_.find(schema, section))) {
                wanted_[section].erase(tape_.string(each - 1));
                if (tape_.string(each - 1) != wrapper_name_) {
                    entries.emplace_back(tape_.string(each - 1), json_value{&tape_, each});
                }
            }
            entries.insert(entries.end(), wanted_[section].begin(), wanted_[section].end());
            if (!entries.empty()) {
                all.key(section);
                json_layout::group listed{out_, '{', json_layout::many_lines};
                for (const auto& [name, type] : entries) {
                    listed.key(name);
                    copy(*type.tape, type.at);
                }
                listed.close();
            }
        }
        all.close();
    }

    const json_tape& tape_;
    const text_schemas& schemas_;
    text_habits habits_;
    detail::container_kinds old_kinds_;
    /// What the printed schema calls the wrapper.
    std::optional<std::string_view> wrapper_name_;
    json_layout out_;
    /// By section: the definitions that only untyped fields mention, and so were not printed.
    std::map<std::string_view, std::map<std::string_view, json_value>> wanted_;
};

} // namespace

std::string unwrap_untyped(const json_tape& printed, const text_schemas& schemas,
                           text_habits habits, detail::container_kinds& kinds) {
    return unwrapper{printed, schemas, habits, kinds}.run();
}

} // namespace tool::merging
