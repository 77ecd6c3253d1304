#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/entry_sorter.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/key_checks.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/spare_children.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

// Sets and maps: ordered or not, with unique keys or not.

namespace keel::inline KEEL_ABI::detail {

template <class T>
struct entry_parts {
    using type = type_list<typename T::key_type>;
};

template <class T>
    requires requires { typename T::mapped_type; }
struct entry_parts<T> {
    using type = type_list<typename T::key_type, typename T::mapped_type>;
};

template <class... Parts>
constexpr shape associative_shape(type_list<Parts...>, bool is_unordered) noexcept {
    return {.code = sizeof...(Parts) == 2 ? type_code::map : type_code::list,
            .parts = shapes_of<Parts...>,
            .is_unordered = is_unordered};
}

template <class T>
struct codec_of<T, family::associative> : codec_defaults {
    using key = typename T::key_type;
    using contents = typename entry_parts<T>::type;
    static constexpr bool is_map = contents::size == 2;
    /// For a set, the key again.
    using mapped = type_at<contents::size - 1, contents>;
    static constexpr shape form = associative_shape(contents{}, requires { typename T::hasher; });

    static constexpr bool is_sound() noexcept {
        return has_sound_keys() && !starts_without_order<key>() && !starts_without_order<mapped>();
    }

    static void write(encoder& out, const T& entries) {
        // An object's fields are loaded after the handles to it.
        static_assert(has_sound_keys(),
                      "keel: this container may order objects by fields that a load has not filled "
                      "yet; save a vector, and build the container in on_loaded");
        static_assert(require_own_order<key>() && require_own_order<mapped>());
        write_count(out, entries);
        out.memory += std::uint64_t{entries.size()} * node_size();
        if constexpr (has_unique_keys && (traits_of<key>() & (has::losses | has::reals)) != 0) {
            if (entries.size() > 1 && out.is_for_later()) {
                check_keys<key>(out, entries, &key_of);
            }
        }
        if constexpr (form.is_unordered || has_addresses()) {
            if (entries.size() > 1 && out.use() != encoder::purpose::transfer) {
                write_sorted(out, entries);
                return;
            }
        }
        for (auto each = entries.begin(); each != entries.end() && out.keep_going(); ++each) {
            write_entry(out, *each);
        }
    }

    static bool read(decoder& in, T& entries, const plan* how) {
        if (is_reshaped(how)) [[unlikely]] {
            return read_reshaped(in, std::addressof(entries), *how, &fill);
        }
        std::size_t count = 0;
        return in.get_count(count) && fill(in, std::addressof(entries), how, count);
    }

    static bool loses_order(const T& entries)
        requires stateful_comparator<typename T::key_compare>
    {
        return entries.size() > 1 && differs_from_new(entries.key_comp(), [&](auto& order) {
                   return std::is_sorted(entries.begin(), entries.end(),
                                         [&](const entry& left, const entry& right) {
                                             return order(key_of(left), key_of(right));
                                         });
               });
    }

    /// Whether filling it with `count` entries would call a null function.
    static bool lacks_order(const T& entries, std::size_t count) {
        if constexpr (!starts_without_order<T>()) {
            return false;
        } else if constexpr (form.is_unordered) {
            return count > 0 && (is_null_function(entries.hash_function()) ||
                                 is_null_function(entries.key_eq()));
        } else {
            return count > 1 && is_null_function(entries.key_comp());
        }
    }

    /// A map's keys and values come in turn.
    static std::size_t list(const T& entries, std::size_t first, std::span<part> found) {
        if constexpr (is_map) {
            std::size_t index = 0;
            const auto offer = [&](part next) {
                if (index >= first && index - first < found.size()) {
                    found[index - first] = next;
                }
                ++index;
            };
            for (auto each = entries.begin(); each != entries.end() && index < first + found.size();
                 ++each) {
                offer(part_for(each->first, true));
                offer(part_for(each->second));
            }
            return 2 * entries.size();
        } else {
            return list_elements<key>(entries, first, found, true);
        }
    }

    /// For `operations::find`. Of equal keys, an unordered multimap may give any.
    static part find(const void* whole, const void* wanted) {
        const T& entries = *static_cast<const T*>(whole);
        const key& name = *static_cast<const key*>(wanted);
        auto found = entries.find(name);
        if (found == entries.end()) {
            return {};
        }
        if constexpr (!has_unique_keys && !form.is_unordered) {
            found = entries.lower_bound(name);
        }
        return part_for(found->second);
    }

    static void unlink(T& entries) { entries.clear(); }

private:
    using entry = typename T::value_type;

    static constexpr bool has_unique_keys = requires { typename T::insert_return_type; };

    /// What a constructor put in the container.
    struct made_entries {
        /// If they are known by their keys: those that the file has not had yet.
        address_map unread;
        /// Otherwise, their objects.
        spare_children spares;
    };

    static constexpr std::size_t node_size() noexcept {
        return sizeof(entry) + (4 * sizeof(void*));
    }

    /// Keys with handles must be ordered by the standard's own functions, which use only addresses.
    static constexpr bool has_sound_keys() noexcept {
        return !can_hold_handles<key>() ||
               (has_standard_order() && !can_hold<family::record, key>() &&
                !can_hold<family::custom, key>());
    }

    /// Whether a value is read over the one that a constructor put under its key. Keys that are
    /// equal must then be the same.
    static constexpr bool reads_over_values() noexcept {
        constexpr family kind = family_of<key>();
        return is_map && has_unique_keys && has_standard_order() &&
               (kind == family::number || kind == family::enumeration || kind == family::string) &&
               (traits_of<mapped>() & has::setup) != 0;
    }

    static const key& key_of(const entry& each) noexcept {
        if constexpr (is_map) {
            return each.first;
        } else {
            return each; // NOLINT(bugprone-return-const-ref-from-parameter): it is in the set
        }
    }

    static constexpr bool has_addresses() noexcept {
        return can_hold_handles<key>() || can_hold<family::shared_array, key>();
    }

    static void write_entry(encoder& out, const entry& each) {
        if constexpr (is_map) {
            write_value(out, each.first);
            check_own_order(out, each.second);
            write_value(out, each.second);
        } else {
            write_value(out, each);
        }
    }

    static void write_sorted(encoder& out, const T& entries) {
        entry_sorter sorter{out};
        entry_sorter::value_writer write_mapped = nullptr;
        if constexpr (is_map) {
            // A multimap's order among equal keys is part of its value.
            if (has_unique_keys || form.is_unordered || out.use() == encoder::purpose::sorting) {
                write_mapped = [](encoder& keys, const void* address) {
                    write_value(keys, static_cast<const entry*>(address)->second);
                };
            }
        }
        for (const entry& each : entries) {
            sorter.add(std::addressof(each), key_of(each));
        }
        for (const entry_sorter::entry& each : sorter.sort(write_mapped)) {
            if (out.keep_going()) {
                write_entry(out, *static_cast<const entry*>(each.address));
            }
        }
    }

    static constexpr bool has_standard_order() noexcept {
        if constexpr (requires { typename T::hasher; }) {
            return standard_type<typename T::hasher> && standard_type<typename T::key_equal>;
        } else {
            return standard_type<typename T::key_compare>;
        }
    }

    /// The standard's hashes are public, so a file could put every key in one bucket.
    static bool pay_for_collisions([[maybe_unused]] decoder& in, [[maybe_unused]] const T& entries,
                                   [[maybe_unused]] const key& next) {
        if constexpr (form.is_unordered && has_unique_keys && has_standard_order()) {
            constexpr std::size_t harmless = 1024;
            return entries.size() < harmless || in.work(entries.bucket_size(entries.bucket(next)));
        } else {
            return true;
        }
    }

    /// Empties the container, but for the entries that may be read over.
    static void set_aside([[maybe_unused]] const decoder& in, T& entries,
                          [[maybe_unused]] made_entries& made) {
        if constexpr (reads_over_values()) {
            if (in.is_fresh) {
                for (const entry& each : entries) {
                    made.unread[std::addressof(each)] = 1;
                }
                return;
            }
        } else if constexpr (family_of<key>() == family::ref) {
            while (in.is_fresh && !entries.empty()) {
                object_ptr child = handles::pointer(key_of(*entries.begin()));
                entries.erase(entries.begin());
                made.spares.add(child);
            }
        } else if constexpr (family_of<mapped>() == family::ref) {
            for (auto each = entries.begin(); in.is_fresh && each != entries.end(); ++each) {
                made.spares.add(handles::pointer(each->second));
            }
        }
        entries.clear();
    }

    static bool fill(decoder& in, void* container, const plan* how, std::size_t count) {
        T& entries = *static_cast<T*>(container);
        if (lacks_order(entries, count)) {
            return fail_without_order(in);
        }
        if (!in.spend(count, node_size())) {
            return false;
        }
        made_entries made;
        set_aside(in, entries, made);
        if constexpr (requires { entries.reserve(count); }) {
            // Odd, or libc++ might keep a power of two of buckets, in which round keys collide.
            entries.reserve(count == 0 ? 0 : in.affordable(count, sizeof(void*)) | 1U);
        }
        const bool filled = read_each(in, count, how, [&](std::size_t index) {
            return read_entry(in, entries, how, made, index, count);
        });
        if constexpr (reads_over_values()) {
            for (auto each = entries.begin(); !made.unread.empty() && each != entries.end();) {
                each = made.unread.find(std::addressof(*each)) != 0 ? entries.erase(each)
                                                                    : std::next(each);
            }
        }
        return filled;
    }

    static bool read_key(decoder& in, [[maybe_unused]] const T& entries, const plan* how,
                         temporary<key>& saved) {
        [[maybe_unused]] const excerpt start = in.rest();
        [[maybe_unused]] const std::size_t absent_before = in.absent_targets;
        bool is_read = saved ? read_value(in, *saved, how)
                             : read_in_place<key>(in, how, emplace_in(saved)) && saved;
        if constexpr (has_unique_keys && can_hold<family::weak, key>() &&
                      !can_hold<family::shared_array, key>()) {
            // Weak handles to different objects outside the file are all saved as empty. Read again
            // as expired, they stay apart, as they would if those objects had died.
            if (is_read && in.absent_targets != absent_before && entries.contains(*saved)) {
                in.look_at(start);
                in.keeps_absent_apart = true;
                is_read = read_value(in, *saved, how);
                in.keeps_absent_apart = false;
            }
        }
        return is_read;
    }

    static bool read_entry(decoder& in, T& entries, const plan* how,
                           [[maybe_unused]] made_entries& made, [[maybe_unused]] std::size_t index,
                           [[maybe_unused]] std::size_t count) {
        const std::byte* const place = in.position();
        const std::size_t absent_before = in.absent_targets;
        temporary<key> saved;
        if constexpr (family_of<key>() == family::ref) {
            if (!made.spares.empty()) {
                handles::pointer(saved.emplace()) = made.spares.take(in, index, count);
            }
        }
        if (!read_key(in, entries, part_of(how), saved) ||
            !pay_for_collisions(in, entries, *saved)) {
            return false;
        }
        // Keys whose refs lead to objects that were left out may now be equal, and one stays.
        const bool may_repeat = in.absent_targets != absent_before;
        const std::size_t before = entries.size();
        const auto was_added = [&] {
            return entries.size() != before || may_repeat ||
                   in.fail(errc::bad_value, "this key equals an earlier one", place);
        };
        if constexpr (!is_map) {
            entries.emplace_hint(entries.end(), std::move(*saved));
            return was_added();
        } else {
            if (in.is_next_gone(how, 1)) {
                return in.gaps->drop_entry(*how, 1);
            }
            if constexpr (reads_over_values()) {
                const auto found = made.unread.empty() ? entries.end() : entries.find(*saved);
                if (found != entries.end() && made.unread.find(std::addressof(*found)) != 0) {
                    made.unread.erase(std::addressof(*found));
                    return read_value(in, found->second, part_of(how, 1));
                }
            }
            const auto add = [&](auto&&... arguments) -> mapped& {
                // A new piecewise_construct_t: naming the constant would pin a plugin in memory.
                mapped& added =
                    entries
                        .emplace_hint(
                            entries.end(), std::piecewise_construct_t{},
                            std::forward_as_tuple(std::move(*saved)),
                            std::forward_as_tuple(std::forward<decltype(arguments)>(arguments)...))
                        ->second;
                if constexpr (family_of<mapped>() == family::ref &&
                              family_of<key>() != family::ref) {
                    if (!made.spares.empty()) {
                        handles::pointer(added) = made.spares.take(in, index, count);
                    }
                }
                return added;
            };
            return read_in_place<mapped>(in, part_of(how, 1), add) && was_added();
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail
