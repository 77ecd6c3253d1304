#pragma once

#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/reflect/annotations.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/enum_aliases.hpp>
#include <keel/reflect/reflection.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Lists an enum's enumerators by C++26 reflection, and chooses the saved name of each value.

#if KEEL_HAS_REFLECTION

namespace keel::inline KEEL_ABI::detail {

/// One enumerator as the enum declares it.
struct declared_enumerator {
    meta::info reflection;
    std::int64_t value = 0;
    std::size_t position = 0;
};

/// Enumerators in the order of their declaration.
using declared_list = slice<const declared_enumerator>;

/// Sorts by value, and then by position. It is a Shell sort, since <algorithm> is slow to include.
consteval void sort_by_value(declared_enumerator* all, std::size_t count) {
    for (std::size_t gap = (count / 3) + 1, last = 0; last != 1; last = gap, gap = (gap / 3) + 1) {
        for (std::size_t index = gap; index < count; ++index) {
            const declared_enumerator moved = all[index];
            std::size_t place = index;
            for (; place >= gap && (all[place - gap].value != moved.value
                                        ? all[place - gap].value > moved.value
                                        : all[place - gap].position > moved.position);
                 place -= gap) {
                all[place] = all[place - gap];
            }
            all[place] = moved;
        }
    }
}

/// The notes of the name that a value is saved under: the one with a `keel::named`, or else the
/// first of those that look least like a marker.
consteval member_notes choose_name(declared_list names) {
    member_notes chosen = notes_of(names[0].reflection);
    for (const declared_enumerator& each : names.subspan(1)) {
        const member_notes notes = notes_of(each.reflection);
        if (!chosen.has_given_name &&
            (notes.has_given_name ||
             count_marker_words(notes.name) < count_marker_words(chosen.name))) {
            chosen = notes;
        }
    }
    return chosen;
}

/// Changes a value's notes by the `keel::enumerator` that lists it, if there is one.
consteval void apply_listed(enumerator_entry& entry, slice<const enumerator_entry> listed) {
    for (const enumerator_entry& each : listed) {
        if (each.value == entry.value) {
            const member_notes found = entry.notes;
            entry.notes = each.notes;
            if (!each.notes.has_given_name) {
                entry.notes.name = found.name;
                entry.notes.has_given_name = found.has_given_name;
            }
        }
    }
}

/// The alias for one of the `names` of a value, which is `saved` under one of them or a given name.
consteval enumerator_alias alias_for(const declared_enumerator& declared, declared_list names,
                                     const member_notes& saved) {
    const std::string_view name = meta::identifier_of(declared.reflection);
    if (saved.has_given_name && name == saved.name) {
        return {name, declared.value, alias_kind::given};
    }
    const std::size_t words = count_marker_words(name);
    if (words > count_marker_words(saved.name)) {
        return {name, declared.value, alias_kind::marker};
    }
    std::size_t rivals = 0;
    for (const declared_enumerator& each : names) {
        rivals += count_marker_words(meta::identifier_of(each.reflection)) <= words ? 1U : 0U;
    }
    return {name, declared.value, rivals == 1 ? alias_kind::chosen : alias_kind::unclear};
}

/// What reflection finds in an enum that declares Capacity enumerators.
template <std::size_t Capacity>
struct reflected_enum {
    /// One for each value, in ascending order.
    enumerator_entry entries[Capacity + 1] = {};
    std::size_t count = 0;
    std::size_t letters = 0;
    enumerator_alias aliases[Capacity + 1] = {};
    std::size_t alias_count = 0;

    /// Adds a value with all its names. A name that is renamed or retired is no alias.
    consteval void add(declared_list names, slice<const enumerator_entry> listed,
                       slice<const renaming> renamings) {
        enumerator_entry& entry = entries[count++];
        entry = {{choose_name(names)}, names[0].value};
        apply_listed(entry, listed);
        letters += entry.notes.name.size();
        for (std::size_t index = 0; names.size() > 1 && index < names.size(); ++index) {
            const enumerator_alias alias = alias_for(names[index], names, entry.notes);
            bool is_given_up = false;
            for (const renaming& each : renamings) {
                is_given_up = is_given_up || each.old_name == alias.name;
            }
            if (!is_given_up) {
                aliases[alias_count++] = alias;
            }
        }
    }

    /// Whether no given name is also that of another value.
    [[nodiscard]] consteval bool has_distinct_names() const {
        for (std::size_t index = 0; index < count; ++index) {
            for (std::size_t other = 0; entries[index].notes.has_given_name && other < count;
                 ++other) {
                if (other != index && entries[other].notes.name == entries[index].notes.name) {
                    return false;
                }
            }
        }
        return true;
    }
};

/// An enum that is only declared, as `enum class Id : int;`, has none.
consteval std::vector<meta::info> declared_enumerators(meta::info type) {
    return meta::is_enumerable_type(type) ? meta::enumerators_of(type) : std::vector<meta::info>{};
}

template <class Enum>
consteval auto reflect_enum() {
    constexpr std::size_t count = declared_enumerators(^^Enum).size();
    declared_enumerator sorted[count + 1] = {};
    std::size_t position = 0;
    for (const meta::info each : declared_enumerators(^^Enum)) {
        sorted[position] = {each, enum_number(meta::extract<Enum>(each)), position};
        ++position;
    }
    sort_by_value(sorted, count);
    reflected_enum<count> found;
    for (std::size_t first = 0, last = 0; first != count; first = last) {
        while (last != count && sorted[last].value == sorted[first].value) {
            ++last;
        }
        found.add({sorted + first, last - first}, entries_of<Enum, enumerator_entry>,
                  entries_of<Enum, renaming>);
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::detail

#endif
