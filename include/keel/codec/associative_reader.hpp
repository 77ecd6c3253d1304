#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/associative_traits.hpp>
#include <keel/codec/comparators.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/key_checks.hpp>
#include <keel/codec/spare_children.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/temporary.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Reads a set or map T. It keeps what it can of the entries that a constructor made.
template <class T>
class associative_reader {
    using traits = associative_traits<T>;
    using entry = typename traits::entry;
    using key = typename traits::key;
    using mapped = typename traits::mapped;

    /// Whether a value is read over the one that a constructor put under its key. That is safe only
    /// for keys that are the same whenever they compare equal.
    static constexpr bool reads_over_values() noexcept {
        constexpr family kind = family_of<key>();
        return traits::is_map && traits::has_unique_keys && traits::has_standard_equality() &&
               (kind == family::number || kind == family::enumeration || kind == family::string) &&
               (traits_of<mapped>() & has::setup) != 0;
    }

    /// The entries that a constructor made.
    struct made_entries {
        /// If values are read over: the entries whose keys the file has not had yet.
        address_map unread;
        /// If keys or values are refs: their objects.
        spare_children spares;
        /// If values are read over, and the container may move them: all of its old entries.
        either<reads_over_values() && !traits::has_nodes, temporary<T>, bool> moved_out{};
    };

public:
    /// Whether filling it with `count` entries would call a null function.
    static bool lacks_order(const T& entries, std::size_t count) {
        if constexpr (!starts_without_order<T>()) {
            return false;
        } else if constexpr (traits::is_unordered) {
            return count > 0 && (is_null_function(entries.hash_function()) ||
                                 is_null_function(entries.key_eq()));
        } else {
            return count > 1 && is_null_function(entries.key_comp());
        }
    }

    /// Replaces the entries with the `count` that are next in the input.
    static bool fill(codec_input& in, void* container, const plan* how, std::size_t count) {
        T& entries = *static_cast<T*>(container);
        if (lacks_order(entries, count)) {
            return fail_without_order(in);
        }
        if (!in.spend(count, traits::node_size())) {
            return false;
        }
        made_entries made;
        set_aside(in, entries, made);
        if constexpr (requires { entries.reserve(1); }) {
            // The number is odd, because with a power of two libc++ makes round keys collide.
            const std::size_t size = traits::has_nodes ? sizeof(void*) : sizeof(entry);
            detail::reserve_in(entries, count == 0 ? 0 : in.affordable(count, size) | 1U);
        }
        const bool filled = read_each(in, count, how, [&](std::size_t index) {
            return check_room(in, entries, count) &&
                   read_entry(in, entries, how, made, index, count);
        });
        if constexpr (reads_over_values() && traits::has_nodes) {
            for (auto each = entries.begin(); !made.unread.empty() && each != entries.end();) {
                if (made.unread.find(std::addressof(*each)) != 0) {
                    each = entries.erase(each);
                } else {
                    ++each;
                }
            }
        }
        return filled;
    }

private:
    /// The standard hash functions are well known, so a hostile file could put every key in one
    /// bucket. Each collision therefore counts against the effort budget.
    static bool pay_for_collisions([[maybe_unused]] codec_input& in,
                                   [[maybe_unused]] const T& entries,
                                   [[maybe_unused]] const key& next) {
        if constexpr (traits::is_unordered && traits::has_standard_order() &&
                      requires { entries.begin(entries.bucket(next)); }) {
            constexpr std::size_t harmless = 1024;
            if (entries.size() < harmless) {
                return true;
            }
            // The repeats of a key in a multiset are no collisions, since a search ends at the
            // first.
            const std::size_t bucket = entries.bucket(next);
            std::size_t passed = 0;
            for (auto each = entries.begin(bucket);
                 each != entries.end(bucket) &&
                 (traits::has_unique_keys || !entries.key_eq()(traits::key_of(*each), next));
                 ++each) {
                ++passed;
            }
            return in.work(passed);
        } else {
            return true;
        }
    }

    /// Empties the container, except for the entries that may be read over.
    static void set_aside([[maybe_unused]] const codec_input& in, T& entries,
                          [[maybe_unused]] made_entries& made) {
        if constexpr (reads_over_values() && !traits::has_nodes) {
            if (in.is_fresh && entries.size() != 0) {
                made.moved_out.emplace(std::move(entries));
            }
        } else if constexpr (reads_over_values()) {
            if (in.is_fresh) {
                for (const entry& each : entries) {
                    made.unread[std::addressof(each)] = 1;
                }
                return;
            }
        } else if constexpr (family_of<key>() == family::ref) {
            while (in.is_fresh && entries.size() != 0) {
                object_ptr child = handles::pointer(traits::key_of(*entries.begin()));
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

    /// Reads a key into `saved`, or over the one that is there.
    static bool read_key(codec_input& in, [[maybe_unused]] const T& entries, const plan* how,
                         temporary<key>& saved) {
        [[maybe_unused]] const file_bytes start = in.rest();
        [[maybe_unused]] const std::size_t absent_before = in.absent_targets;
        bool is_read = saved ? read_value(in, *saved, how)
                             : read_in_place<key>(in, how, emplace_in(saved)) && saved;
        if constexpr (traits::has_unique_keys && can_hold<family::weak, key>() &&
                      !can_hold_shared<key>()) {
            // Weak handles to objects outside the file are all saved as empty, so such keys
            // collide. Read it again as an expired handle, which stays distinct, as if its object
            // had died.
            if (is_read && in.absent_targets != absent_before &&
                entries.find(*saved) != entries.end()) {
                in.look_at(start);
                in.make_absent_handle = &expired_handle;
                is_read = read_value(in, *saved, how);
                in.make_absent_handle = nullptr;
            }
        }
        return is_read;
    }

    /// Reads entry `index` of `count`, and adds it to the container.
    static bool read_entry(codec_input& in, T& entries, const plan* how,
                           [[maybe_unused]] made_entries& made, [[maybe_unused]] std::size_t index,
                           [[maybe_unused]] std::size_t count) {
        const std::byte* const place = in.position();
        const std::size_t absent_before = in.absent_targets;
        temporary<key> saved;
        if constexpr (family_of<key>() == family::ref) {
            if (!made.spares.empty()) {
                made.spares.give(handles::pointer(saved.emplace()), in, index, count);
            }
        }
        if (!read_key(in, entries, part_of(how), saved) ||
            !pay_for_collisions(in, entries, *saved)) {
            return false;
        }
        // Refs to objects that were left out are empty, so such keys may be equal. The first stays.
        const bool may_repeat = in.absent_targets != absent_before;
        const std::size_t before = entries.size();
        const auto was_added = [&] {
            return entries.size() != before || may_repeat ||
                   in.fail(errc::bad_value, "this key equals an earlier one", place);
        };
        if constexpr (!traits::is_map) {
            detail::insert_into(entries, std::move(*saved));
            return was_added();
        } else {
            if (in.is_next_gone(how, 1)) {
                return in.gaps->drop_entry(*how, 1);
            }
            if constexpr (reads_over_values() && !traits::has_nodes) {
                if (made.moved_out && made.moved_out->find(*saved) != made.moved_out->end()) {
                    mapped& old = made.moved_out->find(*saved)->second;
                    mapped& added =
                        detail::emplace_into(entries, std::move(*saved), std::move(old))->second;
                    return read_value(in, added, part_of(how, 1)) && was_added();
                }
            } else if constexpr (reads_over_values()) {
                const auto found = made.unread.empty() ? entries.end() : entries.find(*saved);
                if (found != entries.end() && made.unread.find(std::addressof(*found)) != 0) {
                    made.unread.erase(std::addressof(*found));
                    return read_value(in, found->second, part_of(how, 1));
                }
            }
            const auto add = [&](auto&&... arguments) -> mapped& {
                mapped& added =
                    detail::emplace_into(entries, std::move(*saved),
                                         std::forward<decltype(arguments)>(arguments)...)
                        ->second;
                if constexpr (family_of<mapped>() == family::ref &&
                              family_of<key>() != family::ref) {
                    made.spares.give(handles::pointer(added), in, index, count);
                }
                return added;
            };
            return read_in_place<mapped>(in, part_of(how, 1), add) && was_added();
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail
