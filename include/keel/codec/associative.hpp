#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/entry_sorter.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>

#include <cstddef>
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
    static constexpr shape form = associative_shape(contents{}, requires { typename T::hasher; });

    /// Keys with handles must be ordered by the standard's own functions, which use only addresses.
    static constexpr bool is_sound() noexcept {
        return !can_hold_handles<key>() ||
               (has_standard_order() && !can_hold<family::record, key>() &&
                !can_hold<family::custom, key>());
    }

    static void write(encoder& out, const T& entries) {
        // An object's fields are loaded after the handles to it.
        static_assert(is_sound(),
                      "keel: this container may order objects by fields that a load has not filled "
                      "yet; save a vector, and build the container in on_loaded");
        write_count(out, entries);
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
        constexpr std::size_t node_size = sizeof(entry) + (4 * sizeof(void*));
        entries.clear();
        std::size_t count = 0;
        if (!in.get_count(count) || !in.spend(count, node_size)) {
            return false;
        }
        if constexpr (requires { entries.reserve(count); }) {
            // Odd, or libc++ might keep a power of two of buckets, in which round keys collide.
            entries.reserve(count == 0 ? 0 : in.affordable(count, sizeof(void*)) | 1U);
        }
        return read_each(in, count, how, [&](std::size_t) {
            const std::byte* const place = in.position();
            const std::size_t absent_before = in.absent_targets;
            return read_and_pass<key>(in, part_of(how), [&](key&& saved) {
                if (!pay_for_collisions(in, entries, saved)) {
                    return false;
                }
                // Keys whose handles have lost their objects may now be equal, and one stays.
                const bool may_repeat = in.absent_targets != absent_before;
                return read_entry(in, entries, std::move(saved), how, place, may_repeat);
            });
        });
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

    static constexpr bool has_addresses() noexcept {
        return can_hold_handles<key>() || can_hold<family::shared_array, key>();
    }

    static void write_entry(encoder& out, const entry& each) {
        if constexpr (is_map) {
            write_value(out, each.first);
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
            if constexpr (is_map) {
                sorter.add(std::addressof(each), each.first);
            } else {
                sorter.add(std::addressof(each), each);
            }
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

    static bool read_entry(decoder& in, T& entries, key&& saved, [[maybe_unused]] const plan* how,
                           const std::byte* place, bool may_repeat) {
        const std::size_t before = entries.size();
        const auto was_added = [&] {
            return entries.size() != before || may_repeat ||
                   in.fail(errc::bad_value, "this key equals an earlier one", place);
        };
        if constexpr (!is_map) {
            entries.emplace_hint(entries.end(), std::move(saved));
            return was_added();
        } else {
            using mapped = typename T::mapped_type;
            const auto add = [&](auto&&... arguments) -> mapped& {
                // A new piecewise_construct_t: naming the constant would pin a plugin in memory.
                return entries
                    .emplace_hint(
                        entries.end(), std::piecewise_construct_t{},
                        std::forward_as_tuple(std::move(saved)),
                        std::forward_as_tuple(std::forward<decltype(arguments)>(arguments)...))
                    ->second;
            };
            return in.is_next_gone(how, 1)
                       ? in.gaps->drop_entry(*how, 1)
                       : read_in_place<mapped>(in, part_of(how, 1), add) && was_added();
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail
