#pragma once

#include <keel/codec/shared_values.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/history.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/parts.hpp>
#include <keel/codec/shared_arrays.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The Table that `slot` holds, which is made on first use. So a program without shared values has
/// none of its code.
template <class Table>
Table& table_in(array_ptr& slot) {
    if (slot.get() == nullptr) {
        slot = allocate_array<Table>(1);
        append_element<Table>(*slot.get());
    }
    return *static_cast<Table*>(slot.get()->elements);
}

/// One shared value. The type is part of that, since a struct and its first member have one
/// address.
struct shared_value_entry {
    const shared_value_type* type = nullptr;
    const void* address = nullptr;
    /// From `hold` or from `watch`.
    array_ptr block = {};
    /// It is being written, so a mention of it now is a ring.
    bool is_open = false;
};

/// Finds an Entry, which derives from `shared_value_entry`, by its value.
template <class Entry>
class shared_value_table {
public:
    /// The index of the value's entry, which has no block if it is new.
    std::size_t find_or_add(const shared_value_type& type, const void* address) {
        for (const auto* key = static_cast<const char*>(address);; ++key) {
            std::uint32_t& number = numbers_[key];
            if (number == 0) {
                entries.emplace_back().type = &type;
                entries.back().address = address;
                number = static_cast<std::uint32_t>(entries.size());
            }
            const Entry& found = entries[number - 1];
            if (found.address == address && *found.type->identity == *type.identity) {
                return number - 1;
            }
        }
    }

    vector<Entry> entries;

private:
    address_map numbers_;
};

/// The shared values that one encoder has met. It holds them, so that none takes another's address.
struct met_values : shared_value_table<shared_value_entry> {
    /// For the `control_block_of` each, the index of its entry plus one.
    address_map owners;
};

/// What a `std::shared_ptr` shares with all those that own the same value, even if they point to
/// different parts of it. Every standard library has this as the pointer's second word.
inline const void* control_block_of(const void* pointer) noexcept {
    const void* words[2] = {};
    std::memcpy(static_cast<void*>(words), pointer, sizeof(words));
    return words[1];
}

/// The shared values that a stream has sent. The block of each is its array, until it changes.
class sent_values {
public:
    static sent_values& of(history& past) {
        past.sweep_values = [](history& own) { table_in<sent_values>(own.values).sweep(); };
        return table_in<sent_values>(past.values);
    }

    /// The array for the value as it is now. `met` has a block from `hold`.
    array_ptr array_for(const shared_value_entry& met, std::uint64_t round, nesting depth) {
        const std::size_t index = table_.find_or_add(*met.type, met.address);
        const array_block* const block = table_.entries[index].block.get();
        const bool is_known = block != nullptr && !met.type->has_expired(*block);
        if (is_known && table_.entries[index].round == round) {
            return table_.entries[index].block;
        }
        table_.entries[index].round = round;
        if (!is_known) {
            table_.entries[index].block = met.type->watch(*met.block.get());
        }
        state now = state_of(met, round, depth);
        entry& found = table_.entries[index];
        if (is_known && now.bytes != found.last.bytes) {
            found.block = met.type->watch(*met.block.get());
        }
        found.last = std::move(now);
        return found.block;
    }

private:
    /// The contents of a value.
    struct state {
        /// Its saved form, and then the addresses of all that it has handles to.
        std::string bytes;
        /// These keep those addresses from being used again.
        vector<weak_ptr> objects;
        vector<weak_array> arrays;
    };

    struct entry : shared_value_entry {
        state last;
        /// The `history::round` in which it was last compared.
        std::uint64_t round = 0;
    };

    state state_of(const shared_value_entry& met, std::uint64_t round, nesting depth) {
        state made;
        if (!depth.enter()) {
            return made; // the message fails at this depth too
        }
        encoder out{depth};
        out.pass_handles();
        met.type->pointee().actions->write(out, met.address);
        const auto add = [&out](const void* address) {
            out.put(std::uint64_t{reinterpret_cast<std::uintptr_t>(address)});
        };
        for (const any_object* const each : out.objects()) {
            add(made.objects.push_back(observe(const_cast<any_object*>(each))).get());
        }
        for (const known_array& each : out.arrays()) {
            if (each.pointee == nullptr) {
                add(made.arrays.push_back(weak_array{each.array}).get());
            }
        }
        for (const shared_value_entry& each : table_in<met_values>(out.shared_values).entries) {
            add(made.arrays.push_back(weak_array{array_for(each, round, depth)}).get());
        }
        made.bytes.assign(reinterpret_cast<const char*>(out.buffer().data()), out.buffer().size());
        return made;
    }

    /// Ends the arrays of some values that have been destroyed, so that the reader frees its own.
    /// It checks more for each new entry, and drops the empty entries once they are the majority.
    void sweep() {
        vector<entry>& all = table_.entries;
        const std::size_t wanted = 64 + (4 * (all.size() - last_size_));
        for (std::size_t left = wanted < all.size() ? wanted : all.size(); left != 0; --left) {
            entry& each = all[++cursor_ % all.size()];
            if (each.block.get() != nullptr && each.type->has_expired(*each.block.get())) {
                each.block = {};
                each.last = {};
                ++ended_;
            }
        }
        if (2 * ended_ > all.size()) {
            shared_value_table<entry> old = detail::exchange(table_, {});
            for (entry& each : old.entries) {
                if (each.block.get() != nullptr) {
                    const std::size_t index = table_.find_or_add(*each.type, each.address);
                    table_.entries[index] = std::move(each);
                }
            }
            ended_ = 0;
        }
        last_size_ = table_.entries.size();
    }

    shared_value_table<entry> table_;
    std::size_t cursor_ = 0;
    std::size_t ended_ = 0;
    std::size_t last_size_ = 0;
};

/// Finds the way from a shared value back to itself, for the error message.
class ring_finder {
public:
    explicit ring_finder(part start) : start_(start), path_(type_text(*start.type)) {}

    /// For example `Link.next.next`. If the ring leads through a getter, it is only the type.
    std::string path() {
        search(start_);
        return path_;
    }

private:
    bool search(part whole) {
        const bool is_found = depth_.enter() && search_parts(whole);
        depth_.leave();
        return is_found;
    }

    bool search_parts(part whole) {
        const bool is_shared = whole.type->code == type_code::shared_array;
        while (whole.type->actions->view != nullptr) {
            whole = whole.type->actions->view(whole.address);
        }
        const vector<part> parts = parts_inside(whole);
        if (is_shared && !parts.empty()) {
            const bool is_start =
                parts[0].address == start_.address && parts[0].type == start_.type;
            if (is_start || detail::exchange(seen_[parts[0].address], 1U) != 0) {
                return is_start;
            }
        }
        const type_code code = whole.type->code;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            if (code == type_code::optional || code == type_code::variant
                    ? search(parts[index])
                    : search_step({"[", code == type_code::map ? index / 2 : index, "]"},
                                  parts[index])) {
                return true;
            }
        }
        for (const field_shape& field : whole.type->fields) {
            if (!field.is_property() && search_step({".", field.notes.name},
                                                    {&field.type(), field.locate(whole.address)})) {
                return true;
            }
        }
        return false;
    }

    bool search_step(text_parts step, part inside) {
        const std::size_t size = path_.size();
        path_ += concatenate(step);
        const bool is_found = search(inside);
        path_.resize(is_found ? path_.size() : size);
        return is_found;
    }

    part start_;
    std::string path_;
    address_map seen_;
    nesting depth_{8 * default_nesting_limit};
};

void put_shared_value(codec_output& out, const shared_value_type& type, const void* pointer,
                      const void* pointee) {
    encoder& whole = encoder::of(out);
    met_values& met = table_in<met_values>(whole.shared_values);
    const std::size_t index = met.find_or_add(type, pointee);
    const shape& inside = type.pointee();
    if (met.entries[index].is_open) [[unlikely]] {
        if (!whole.failure) {
            out.fail(errc::bad_value,
                     {"a ring of std::shared_ptr cannot be saved: ",
                      ring_finder{{&inside, pointee}}.path(), " leads back to the same ",
                      type_text(inside),
                      "; make it a keel::object with keel::weak handles, or mark one pointer "
                      ".transient()"});
        }
        return;
    }
    if (met.entries[index].block.get() == nullptr) {
        met.entries[index].block = type.hold(pointer);
        if (const void* const owner = control_block_of(pointer);
            owner != nullptr && out.is_for_new_graph()) {
            const std::uint32_t other =
                detail::exchange(met.owners[owner], static_cast<std::uint32_t>(index + 1));
            if (other != 0) [[unlikely]] {
                out.fail(errc::bad_value,
                         {"a std::shared_ptr to ", type_text(inside), " and one to ",
                          type_text(met.entries[other - 1].type->pointee()),
                          " point into the same value, and would load as separate copies; point "
                          "both at the whole value, or mark one .transient()"});
            }
        }
    }
    history* const past = whole.past();
    const array_ptr array =
        past != nullptr
            ? sent_values::of(*past).array_for(met.entries[index], past->round, out.depth)
            : met.entries[index].block;
    // A value may change, so a clone gets its own, as it does of an array with handles.
    if (!whole.failure && out.begin_array({array, type.identity, false, pointee}, true)) {
        out.memory += shared_array_overhead() + inside.actions->size;
        out.put_varint(1);
        met.entries[index].is_open = true;
        inside.actions->write(out, pointee);
        met.entries[index].is_open = false;
        out.end_array(array);
    }
}

} // namespace keel::inline KEEL_ABI::detail
