#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/stream/pairing.hpp>
#include <keel/stream/schema.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Compares a file's types with the program's, once for each pair, and plans how to read those that
/// differ. It owns the plans.
///
/// Types may contain themselves, so this has two passes. `match` builds a plan for every pair, and
/// `simplify` then finds those in which nothing differs at any depth, and makes them null.
class matcher {
public:
    using matched = result<const plan*>;

    explicit matcher(const std::vector<saved_definition>& definitions)
        : definitions_(definitions), known_(definitions.size()) {}

    /// `place` names the value in messages.
    matched match_value(const saved_type& saved, const shape& current, const std::string& place) {
        return simplify(match(saved, current, place, 0));
    }

    matched match_class(std::size_t index, const shape& current) {
        std::vector<const saved_type*> saved_fields;
        std::vector<bool> visited(definitions_.size());
        gather_saved(index, visited, saved_fields);
        std::vector<const shape*> lineage;
        gather_lineage(current, lineage);
        return simplify(match_fields(add_node(), saved_fields, lineage, 0));
    }

private:
    struct node : plan {
        bool differs = false;
        std::vector<node*> users;
    };

    node& add_node() {
        fresh_.push_back(&nodes_.emplace_front());
        return nodes_.front();
    }

    static error mismatch(errc code, const std::string& place, std::string reason) {
        error failure{code, std::move(reason)};
        failure.set_path(place);
        return failure;
    }

    /// Null here means a simple type that is the same.
    result<node*> match(const saved_type& saved, const shape& current, const std::string& place,
                        std::size_t depth) {
        if (depth == schema_depth_limit) {
            return mismatch(errc::limit_exceeded, place, "the file's types are nested too deeply");
        }
        if (saved.code != current.code && is_number(saved.code) && is_number(current.code)) {
            node& conversion = add_node();
            conversion.saved = saved.code;
            conversion.differs = true;
            return &conversion;
        }
        if (saved.code != current.code ||
            (saved.code == type_code::array && saved.length != current.length) ||
            (saved.code == type_code::tuple && saved.parts.size() != current.parts.size())) {
            return mismatch(errc::wrong_type, place,
                            concatenate("the file holds ", structure_text(saved),
                                        " where the program wants ", structure_text(current)));
        }
        if (saved.code >= type_code::record) {
            return match_definition(saved.number, current, depth);
        }
        if (saved.code == type_code::variant) {
            return match_variant(saved, current, place, depth);
        }
        if (saved.parts.empty()) {
            return nullptr;
        }
        node& container = add_node();
        for (std::size_t index = 0; index < saved.parts.size(); ++index) {
            const auto part = match(saved.parts[index], current.parts[index](), place, depth + 1);
            if (!part) {
                return part;
            }
            container.parts.push_back(use(container, *part));
        }
        return &container;
    }

    static node* use(node& user, node* part) {
        if (part != nullptr) {
            part->users.push_back(&user);
            user.differs = user.differs || part->differs;
        }
        return part;
    }

    result<node*> match_definition(std::size_t index, const shape& current, std::size_t depth) {
        for (const auto& [type, known] : known_[index]) {
            if (type == &current) {
                return known;
            }
        }
        node& made = add_node();
        known_[index].emplace_back(&current, &made);
        const saved_definition& saved = definitions_[index];
        if (saved.code == type_code::enumeration) {
            match_enumerators(made, saved, current);
            return &made;
        }
        std::vector<const saved_type*> fields;
        fields.reserve(saved.fields.size());
        for (const saved_type& field : saved.fields) {
            fields.push_back(&field);
        }
        return match_fields(made, fields, {&current}, depth);
    }

    /// The last of `owners` is the type itself, and the others are its bases.
    result<node*> match_fields(node& made, const std::vector<const saved_type*>& saved,
                               const std::vector<const shape*>& owners, std::size_t depth) {
        std::vector<const field_shape*> fields;
        name_list names;
        for (const shape* const owner : owners) {
            for (const field_shape& field : owner->fields) {
                fields.push_back(&field);
                names.push_back(field.notes.name);
            }
        }
        name_list saved_names(saved.size());
        std::transform(saved.begin(), saved.end(), saved_names.begin(),
                       [](const saved_type* field) { return field->name; });
        const std::vector<std::size_t> partners = pair_names(saved_names, names, owners);
        const auto is_unpaired = [](std::size_t partner) { return partner == unpaired; };
        if (depth == 0 && owners.back()->code == type_code::record && saved.size() > 1 &&
            std::all_of(partners.begin(), partners.end(), is_unpaired)) {
            return mismatch(errc::wrong_type, {},
                            concatenate("the file holds another struct than ", owners.back()->name,
                                        ", with the fields ", saved_names[0], ", ", saved_names[1],
                                        saved.size() > 2 ? " and more" : ""));
        }
        made.differs = saved.size() != fields.size();
        for (std::size_t index = 0; index < saved.size(); ++index) {
            const std::string place = concatenate(owners.back()->name, ".", saved[index]->name);
            if (partners[index] == unpaired) {
                return mismatch(
                    errc::unknown_name, place,
                    "this saved field is not in the class; put it back, or add keel::renamed");
            }
            const field_shape& field = *fields[partners[index]];
            const auto inner = match(*saved[index], field.type(), place, depth + 1);
            if (!inner) {
                return inner;
            }
            made.steps.push_back({&field, use(made, *inner)});
            made.differs = made.differs || partners[index] != index;
        }
        return &made;
    }

    /// An enumerator that is gone is an error only where a value has it.
    static void match_enumerators(node& made, const saved_definition& saved, const shape& current) {
        name_list saved_names(saved.enumerators.size());
        std::transform(saved.enumerators.begin(), saved.enumerators.end(), saved_names.begin(),
                       [](const saved_enumerator& each) { return each.name; });
        name_list names(current.enumerators.size());
        std::transform(current.enumerators.begin(), current.enumerators.end(), names.begin(),
                       [](const enumerator_entry& each) { return each.notes.name; });
        for (const std::size_t partner : pair_names(saved_names, names, std::array{&current})) {
            const saved_enumerator& each = saved.enumerators[made.choices.size()];
            const bool exists = partner != unpaired;
            const std::int64_t now = exists ? current.enumerators[partner].value : 0;
            made.choices.push_back({each.value, now, exists, each.name});
            made.differs = made.differs || !exists || now != each.value;
        }
    }

    result<node*> match_variant(const saved_type& saved, const shape& current,
                                const std::string& place, std::size_t depth) {
        node& made = add_node();
        made.differs = saved.parts.size() != current.parts.size();
        for (const std::size_t partner : pair_alternatives(saved, current)) {
            const std::size_t index = made.choices.size();
            const bool exists = partner != unpaired;
            made.choices.push_back({static_cast<std::int64_t>(index),
                                    static_cast<std::int64_t>(partner), exists,
                                    saved.parts[index].name});
            made.differs = made.differs || partner != index;
            const result<node*> inner =
                exists ? match(saved.parts[index], current.parts[partner](), place, depth + 1)
                       : nullptr;
            if (!inner) {
                return inner;
            }
            made.parts.push_back(use(made, *inner));
        }
        return &made;
    }

    matched simplify(const result<node*>& top) {
        if (!top) {
            return top.error();
        }
        std::vector<node*> differing = fresh_;
        std::erase_if(differing, [](const node* each) { return !each->differs; });
        while (!differing.empty()) {
            const node* const next = differing.back();
            differing.pop_back();
            for (node* const user : next->users) {
                if (!std::exchange(user->differs, true)) {
                    differing.push_back(user);
                }
            }
        }
        const auto if_different = [](const plan* how) {
            return how != nullptr && static_cast<const node*>(how)->differs ? how : nullptr;
        };
        for (node* const each : std::exchange(fresh_, {})) {
            std::transform(each->parts.begin(), each->parts.end(), each->parts.begin(),
                           if_different);
            for (plan::step& step : each->steps) {
                step.how = if_different(step.how);
            }
        }
        return if_different(*top);
    }

    /// A class's fields in the order saved: each base's once, and then its own.
    void gather_saved(std::size_t index, std::vector<bool>& visited,
                      std::vector<const saved_type*>& fields) const {
        visited[index] = true;
        for (const std::size_t base : definitions_[index].bases) {
            if (!visited[base]) {
                gather_saved(base, visited, fields);
            }
        }
        for (const saved_type& field : definitions_[index].fields) {
            fields.push_back(&field);
        }
    }

    static void gather_lineage(const shape& type, std::vector<const shape*>& lineage) {
        if (std::find(lineage.begin(), lineage.end(), &type) == lineage.end()) {
            for (const shape_source base : type.parts) {
                gather_lineage(base(), lineage);
            }
            lineage.push_back(&type);
        }
    }

    const std::vector<saved_definition>& definitions_;
    /// For each definition, the program's types that it has been matched with.
    std::vector<std::vector<std::pair<const shape*, node*>>> known_;
    std::forward_list<node> nodes_;
    /// The nodes that `simplify` has yet to see.
    std::vector<node*> fresh_;
};

} // namespace keel::inline KEEL_ABI::detail
