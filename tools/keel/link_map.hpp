#pragma once

#include "labels.hpp"
#include "references.hpp"

#include <keel/core/text.hpp>
#include <keel/document/access.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/kept.hpp>
#include <keel/wire/far_slot.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tool {

/// A document as the nodes and links that `keel graph` draws, and the other files that it names.
/// The document must outlive it. It does
/// not recurse, so objects and values may nest to any depth.
///
/// A shared array is a node of its own. Otherwise each of its holders would repeat all its links.
class link_map {
public:
    /// An object, a shared array, or the root value. The root is the first node.
    struct node {
        const keel::any_object* object = nullptr;
        keel::detail::datum_view array = {};
        /// False for an array with no handle anywhere inside.
        bool is_drawn = true;
    };

    /// What a link stands for: a `ref`, a `weak` or a wire.
    enum class kind { owner, weak, wire };

    /// An arrow between two nodes, which are given by their indices.
    struct link {
        kind what;
        std::size_t from;
        std::size_t to;
        /// The field that has the handle, as in `children[2]`. A long path is cut short.
        std::string path = {};
        keel::detail::kept_wire* wire = nullptr;
    };

    std::vector<node> nodes{node{}};
    std::vector<link> links;
    std::vector<reference> references;
    /// For each of those, the node that has it and the wire that it is, if it is one.
    std::vector<std::pair<std::size_t, keel::detail::kept_wire*>> reference_sources;

    explicit link_map(const keel::document& contents) {
        keel::detail::kept_value& root = keel::detail::document_access::graph_of(contents).root;
        search({&root.type, &root.value}, 0, "");
        for (std::size_t node_index = 1; node_index < nodes.size(); ++node_index) {
            if (nodes[node_index].object != nullptr) {
                search_object(*nodes[node_index].object, node_index);
            } else {
                search(nodes[node_index].array, node_index, "");
            }
        }
        find_arrays_to_draw();
    }

private:
    using view = keel::detail::datum_view;
    using type_code = keel::detail::type_code;

    /// A container that is being searched.
    struct level {
        view container;
        std::size_t path_size;
        std::size_t next = 0;
    };

    /// The index of the node for an object or an array. It adds `if_new` if there is none yet.
    std::size_t index_of(const void* identity, const node& if_new) {
        const auto [found, is_new] = indices_.emplace(identity, nodes.size());
        if (is_new) {
            nodes.push_back(if_new);
        }
        return found->second;
    }

    void search_object(const keel::any_object& object, std::size_t node_index) {
        keel::detail::kept_data& kept = *keel::detail::kept_of(object);
        for (std::size_t index = 0; index < kept.values.size(); ++index) {
            const view field = field_of(object, index);
            const std::size_t first = references.size();
            search(field, node_index, short_name(field.type->name));
            if (!is_instance(object)) {
                continue;
            }
            if (field.type->name == keel::detail::prefab_field && first != references.size()) {
                references[first].kind = reference_kind::prefab;
            }
            add_reference(reference_kind::unwire, const_cast<std::string&>(field.type->name),
                          node_index, {});
        }
        for (keel::detail::kept_wire& wire : kept.wires) {
            const keel::any_object* const target = target_of(wire.target);
            if (target == &object && keel::detail::far_name::of(wire.slot_name).is_far()) {
                add_reference(reference_kind::wire, wire.slot_name, node_index, wire.signal_name,
                              &wire);
            } else if (target != nullptr) {
                links.push_back({kind::wire, node_index, index_of(target, {target}), {}, &wire});
            }
            for (std::optional<keel::detail::kept_value>& constant : wire.constants) {
                if (constant) {
                    search({&constant->type, &constant->value}, node_index,
                           "argument of " + short_name(wire.slot_name));
                }
            }
        }
    }

    /// It does nothing if the text has no key.
    void add_reference(reference_kind what, std::string& text, std::size_t from,
                       std::string_view path, keel::detail::kept_wire* wire = nullptr) {
        if (!key_in(what, text).empty()) {
            references.push_back({what, &text, nodes[from].object, short_name(path)});
            reference_sources.emplace_back(from, wire);
        }
    }

    /// The string of a `keel::link`, or null if the value is none or leaves it out.
    static std::string* address_in(view value) {
        if (value.type->code != type_code::record || value.type->definition->fields.size() != 1 ||
            value.type->definition->fields[0].name != keel::detail::link_field) {
            return nullptr;
        }
        view field = value.part(0);
        field =
            field.type->code == type_code::omissible && field.size() != 0 ? field.part(0) : field;
        return field.type->code == type_code::string ? &field.holder->bytes() : nullptr;
    }

    /// Adds a link for each handle inside a value of the node `from`.
    void search(view value, std::size_t from, std::string path) {
        visit(value, from, path);
        while (!levels_.empty()) {
            level& top = levels_.back();
            if (top.next == top.container.size()) {
                levels_.pop_back();
                continue;
            }
            const view part = top.container.part(top.next);
            path.resize(top.path_size);
            constexpr std::size_t longest_character = 4;
            if (path.size() <= longest_name * longest_character) {
                path += step_to(top.container, top.next, path.empty());
            }
            ++top.next;
            visit(part, from, path);
        }
    }

    /// Adds the link for a handle or a shared array. For any other container, it pushes a level.
    void visit(view value, std::size_t from, const std::string& path) {
        const auto link_to = [&](kind what, const keel::any_object* target) {
            if (target != nullptr) {
                links.push_back({what, from, index_of(target, {target}), short_name(path)});
            }
        };
        if (value.type->code == type_code::ref) {
            link_to(kind::owner, value.holder->target().get());
        } else if (value.type->code == type_code::weak) {
            link_to(kind::weak, target_of(value.holder->observed()));
        } else if (value.type->code == type_code::asset) {
            add_reference(reference_kind::asset, value.holder->bytes(), from, path);
        } else if (std::string* const address = address_in(value)) {
            add_reference(reference_kind::link, *address, from, path);
        } else if (value.type->plain_size != 0 || value.stride() != 0 || value.size() == 0) {
            return;
        } else if (value.type->code == type_code::shared_array &&
                   value.holder != nodes[from].array.holder) {
            const std::size_t array = index_of(value.contents(), {nullptr, value, false});
            links.push_back({kind::owner, from, array, short_name(path)});
        } else {
            levels_.push_back({value, path.size()});
        }
    }

    /// What a container's part adds to its path, such as `.x` or `[2]`.
    static std::string step_to(view container, std::size_t index, bool is_first) {
        using keel::detail::concatenate;
        switch (container.type->code) {
        case type_code::record:
            return concatenate({is_first ? "" : ".", short_name(container.part(index).type->name)});
        case type_code::optional:
        case type_code::omissible:
        case type_code::variant:
            return {};
        case type_code::map:
            if (index % 2 == 0) {
                return concatenate({"[key ", index / 2, "]"});
            }
            return concatenate({"[",
                                scalar_text(container.part(index - 1))
                                    .value_or(concatenate({"value ", index / 2})),
                                "]"});
        default:
            return concatenate({"[", index, "]"});
        }
    }

    /// An array is drawn if it links to an object, or to another array that is drawn.
    void find_arrays_to_draw() {
        std::unordered_map<std::size_t, std::vector<std::size_t>> holders;
        std::vector<std::size_t> pending;
        for (std::size_t index = 0; index < references.size(); ++index) {
            if (references[index].names_object()) {
                pending.push_back(reference_sources[index].first);
            }
        }
        for (const link& each : links) {
            if (!nodes[each.from].is_drawn) {
                (nodes[each.to].is_drawn ? pending : holders[each.to]).push_back(each.from);
            }
        }
        while (!pending.empty()) {
            const std::size_t array = pending.back();
            pending.pop_back();
            if (!std::exchange(nodes[array].is_drawn, true)) {
                pending.insert(pending.end(), holders[array].begin(), holders[array].end());
            }
        }
    }

    std::unordered_map<const void*, std::size_t> indices_;
    std::vector<level> levels_;
};

} // namespace tool
