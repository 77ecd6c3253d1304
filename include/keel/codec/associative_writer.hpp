#pragma once

#include <keel/codec/associative_traits.hpp>
#include <keel/codec/comparators.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/entry_sorter.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/key_checks.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>

#include <cstdint>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// Writes a set or map T: the count, and then each key with its value.
template <class T>
class associative_writer {
    using traits = associative_traits<T>;
    using entry = typename traits::entry;
    using key = typename traits::key;

    /// Whether entries whose keys are saved differently are sure to be told apart by a look-up.
    static constexpr bool has_distinct_entries() noexcept {
        if constexpr (traits::has_unique_keys) {
            return true;
        } else {
            return traits::has_standard_order() &&
                   (std::is_integral_v<key> || family_of<key>() == family::enumeration ||
                    family_of<key>() == family::string || family_of<key>() == family::ref);
        }
    }

public:
    static void write(codec_output& out, const T& entries) {
        if constexpr (!has_distinct_entries()) {
            out.note_form(value_form::whole);
        }
        if constexpr (!traits::is_map) {
            out.note_form(value_form::set);
        }
        if constexpr ((own_traits<T>() & has::order) != 0) {
            out.may_be_refused = true;
        }
        write_count(out, entries);
        out.memory += std::uint64_t{entries.size()} * traits::node_size();
        if constexpr (traits::has_unique_keys && (traits_of<key>() & (has::losses | has::reals)) != 0 && (requires { entries.key_comp(); } || requires { entries.hash_function(), entries.key_eq(); })) {
            if (entries.size() > 1 && out.is_for_later()) {
                check_keys(out, entries);
            }
        }
        if constexpr (traits::is_unordered || has_addresses()) {
            if (entries.size() > 1 && out.use() != codec_output::purpose::transfer) {
                write_sorted(out, entries);
                return;
            }
        }
        for (auto each = entries.begin(); each != entries.end() && out.keep_going(); ++each) {
            write_entry(out, __builtin_addressof(*each));
        }
    }

private:
    /// Whether the keys' order may depend on addresses, which differ from run to run.
    static constexpr bool has_addresses() noexcept {
        return can_hold_handles<key>() || can_hold_shared<key>();
    }

    static void write_entry(codec_output& out, const void* address) {
        const entry& each = *static_cast<const entry*>(address);
        write_value(out, traits::key_of(each));
        if constexpr (traits::is_map) {
            check_own_order(out, each.second);
            write_value(out, each.second);
        }
    }

    /// Integers and strings sort in their natural order, for people who read the file as text.
    static void write_sort_key(codec_output& out, const void* address) {
        const key& name = traits::key_of(*static_cast<const entry*>(address));
        if constexpr (family_of<key>() == family::string) {
            out.put_bytes(name.data(), name.size());
        } else if constexpr (std::is_integral_v<key> && !std::is_same_v<key, bool>) {
            using saved = typename codec_of<key>::saved;
            const auto bits = static_cast<std::uint64_t>(static_cast<saved>(name));
            out.put_in_order(std::is_signed_v<saved> ? bits ^ (std::uint64_t{1} << 63U) : bits);
        } else {
            write_value(out, name);
        }
    }

    static void write_mapped(codec_output& out, const void* address) {
        write_value(out, static_cast<const entry*>(address)->second);
    }

    static void write_sorted(codec_output& out, const T& entries) {
        entry_writers writers{&write_sort_key, nullptr, &write_entry};
        if constexpr (traits::is_map) {
            // The order of equal keys in a multimap is part of its value, and must be kept.
            if (traits::has_unique_keys || traits::is_unordered ||
                out.use() == codec_output::purpose::sorting) {
                writers.value = &write_mapped;
            }
        }
        auto each = entries.begin();
        const auto next = [&each]() -> const void* { return __builtin_addressof(*each++); };
        write_sorted_entries(out, entries.size(), next, writers);
    }
};

} // namespace keel::inline KEEL_ABI::detail
