#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/stream/schema.hpp>

#include <algorithm>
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
        /// The names of alternatives that have no label, for `choices` to point at.
        std::forward_list<std::string> texts;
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
        std::vector<const field_shape*> unclaimed;
        for (const shape* const owner : owners) {
            for (const field_shape& field : owner->fields) {
                unclaimed.push_back(&field);
            }
        }
        made.differs = saved.size() != unclaimed.size();
        for (std::size_t index = 0; index < saved.size(); ++index) {
            const std::string place = concatenate(owners.back()->name, ".", saved[index]->name);
            const field_shape** const found =
                find_renamed(saved[index]->name, owners, [&](std::string_view name) {
                    const auto has_name = [name](const field_shape* field) {
                        return field != nullptr && field->notes.name == name;
                    };
                    // In an unchanged type it is in the same place.
                    if (index < unclaimed.size() && has_name(unclaimed[index])) {
                        return &unclaimed[index];
                    }
                    const auto other = std::find_if(unclaimed.begin(), unclaimed.end(), has_name);
                    return other == unclaimed.end() ? nullptr : &*other;
                });
            if (found == nullptr) {
                return mismatch(errc::unknown_name, place,
                                "this saved field is not in the class; put it back, or add "
                                "keel::renamed");
            }
            const field_shape& field = *std::exchange(*found, nullptr);
            const auto part = match(*saved[index], field.type(), place, depth + 1);
            if (!part) {
                return part;
            }
            made.steps.push_back({&field, use(made, *part)});
            made.differs = made.differs || found != unclaimed.data() + index;
        }
        return &made;
    }

    /// An enumerator that is gone is an error only where a value has it.
    static void match_enumerators(node& made, const saved_definition& saved, const shape& current) {
        const std::vector<const shape*> owners{&current};
        const std::span<const enumerator_entry> all = current.enumerators;
        for (std::size_t index = 0; index < saved.enumerators.size(); ++index) {
            const saved_enumerator& each = saved.enumerators[index];
            const auto* const found = find_renamed(each.name, owners, [&](std::string_view name) {
                if (index < all.size() && all[index].notes.name == name) {
                    return &all[index];
                }
                const auto other = std::find_if(all.begin(), all.end(), [name](const auto& entry) {
                    return entry.notes.name == name;
                });
                return other == all.end() ? nullptr : &*other;
            });
            made.choices.push_back(
                {each.value, found != nullptr ? found->value : 0, found != nullptr, each.name});
            made.differs = made.differs || found == nullptr || found->value != each.value;
        }
    }

    /// An alternative is known by its label, or else by its type; among equals, by its order.
    result<node*> match_variant(const saved_type& saved, const shape& current,
                                const std::string& place, std::size_t depth) {
        node& made = add_node();
        made.differs = saved.parts.size() != current.parts.size();
        std::vector<std::string> unclaimed;
        for (std::size_t index = 0; index < current.parts.size(); ++index) {
            const std::string_view label = current.labels[index];
            unclaimed.push_back(label.empty() ? structure_text(current.parts[index]())
                                              : std::string{label});
        }
        for (const saved_type& choice : saved.parts) {
            const std::string_view name = choice.name.empty()
                                              ? made.texts.emplace_front(structure_text(choice))
                                              : choice.name;
            const auto found = std::find(unclaimed.begin(), unclaimed.end(), name);
            const auto position = static_cast<std::int64_t>(made.choices.size());
            const bool exists = found != unclaimed.end();
            made.choices.push_back({position, found - unclaimed.begin(), exists, name});
            made.differs = made.differs || !exists || found - unclaimed.begin() != position;
            result<node*> part = nullptr;
            if (exists) {
                found->clear();
                const auto index = static_cast<std::size_t>(found - unclaimed.begin());
                part = match(choice, current.parts[index](), place, depth + 1);
            }
            if (!part) {
                return part;
            }
            made.parts.push_back(use(made, *part));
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
