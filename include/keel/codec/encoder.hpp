#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/identity.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/weak.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// An object's number in one file. Zero is no object.
using object_id = std::uint32_t;

struct known_array {
    array_ptr array;
    const type_identity* element;
};

/// What codecs write to. It numbers objects as handles mention them, and keeps a worklist of those
/// whose fields are yet to be written.
class encoder : public binary_writer {
public:
    /// Where the handles being written come from.
    enum class origin {
        /// An object's member, which is visited once. An object with one count and no weak handle
        /// is then reached by this handle alone, and needs no entry in the map.
        member,
        /// The value being saved. It may be a member too, and so be visited again.
        root,
        /// A getter or a codec. It may make a handle to any object, or to a temporary one.
        function,
    };

    explicit encoder(std::size_t nesting_limit) noexcept : depth(nesting_limit) {}

    /// Sets the origin, and gives the one before.
    origin set_origin(origin from) noexcept { return std::exchange(origin_, from); }

    /// For bytes that stay in memory: every handle, weak ones and arrays too, is written as a place
    /// in `objects()` or `arrays()`, where the reader finds the same thing again.
    void pass_handles() noexcept {
        passes_handles_ = true;
        origin_ = origin::function;
    }
    [[nodiscard]] bool passes_handles() const noexcept { return passes_handles_; }

    KEEL_NOINLINE void put_ref(any_object* target) {
        if (target == nullptr) {
            put(object_id{0});
        } else if (origin_ == origin::member && !maps_all_ && has_one_handle(*target)) {
            put(add(*target));
        } else {
            put(find_or_add(*target));
        }
    }

    /// A weak handle does not bring its target into the file. If nothing else has yet, the id is
    /// left for `finish_weak_handles`.
    KEEL_NOINLINE void put_weak(const weak_ptr& handle) {
        if (passes_handles_ && handle.get() != nullptr) {
            put_ref(object_ptr::adopt(handle.get()->lock()).get());
            return;
        }
        object_id id = 0;
        if (handle.get() != nullptr) {
            prepare_map();
            id = find(*handle.get());
            if (id == 0) {
                unresolved_.push_back({buffer().size(), handle});
            }
        }
        put(id);
    }

    void finish_weak_handles() {
        for (const auto& [offset, handle] : unresolved_) {
            store_number(buffer().data() + offset, find(*handle.get()));
        }
    }

    /// The number of an array that was written before, from 1, or else zero.
    [[nodiscard]] std::uint32_t find_array(const array_ptr& array) const noexcept {
        return array_numbers_.find(array.get());
    }

    /// Holding the array keeps another from taking its address.
    std::uint32_t add_array(const known_array& known) {
        arrays_.push_back(known);
        return array_numbers_[known.array.get()] = static_cast<std::uint32_t>(arrays_.size());
    }

    [[nodiscard]] const std::vector<known_array>& arrays() const noexcept { return arrays_; }

    /// The id of an object that has a side block, or zero if it has not been mentioned.
    [[nodiscard]] object_id find(const any_object& target) const noexcept {
        return ids_.find(&target);
    }

    /// The next object to write, or zero. The last to be mentioned comes first, while it is still
    /// in the processor's cache.
    [[nodiscard]] object_id take_pending() noexcept {
        if (pending_.empty()) {
            return 0;
        }
        const object_id id = pending_.back();
        pending_.pop_back();
        return id;
    }

    /// Every object mentioned so far. The first has id 1.
    [[nodiscard]] std::span<const any_object* const> objects() const noexcept {
        return {objects_.data(), objects_.size()};
    }

    /// Keeps the first failure. Writing may go on, and its bytes are thrown away.
    KEEL_COLD void fail(errc code, std::string reason) {
        if (!failure) {
            failure.emplace(code, std::move(reason));
        }
    }

    nesting depth;
    std::optional<error> failure;

private:
    struct unresolved_weak {
        std::size_t offset;
        weak_ptr handle;
    };

    static bool has_one_handle(const any_object& target) noexcept {
        const object_state& state = keel_state(target);
        return state.count.owners() == 1 && state.side.load(std::memory_order_relaxed) == nullptr;
    }

    object_id add(const any_object& target) {
        objects_.push_back(&target);
        const auto id = static_cast<object_id>(objects_.size());
        expects(id != 0, "keel: a file holds fewer than 2^32 objects");
        pending_.push_back(id);
        return id;
    }

    object_id find_or_add(any_object& target) {
        prepare_map();
        object_id& id = ids_[&target];
        if (id == 0) {
            id = add(target);
            if (origin_ != origin::member) {
                held_.emplace_back(&target); // keeps it alive, and its count above one
            }
        }
        return id;
    }

    /// A dead object's address may have gone to a new one, hence the second test.
    [[nodiscard]] object_id find(const side_block& block) const noexcept {
        const object_id id = ids_.find(block.target());
        return id != 0 && !block.expired() ? id : 0;
    }

    /// Once a function has produced a handle, counts say nothing of what will be met again.
    void prepare_map() {
        if (origin_ == origin::function && !maps_all_) [[unlikely]] {
            maps_all_ = true;
            for (std::size_t index = 0; index < objects_.size(); ++index) {
                ids_[objects_[index]] = static_cast<object_id>(index + 1);
            }
        }
    }

    std::vector<const any_object*> objects_;
    std::vector<object_id> pending_;
    address_map ids_;
    std::vector<object_ptr> held_;
    std::vector<unresolved_weak> unresolved_;
    address_map array_numbers_;
    std::vector<known_array> arrays_;
    origin origin_ = origin::member;
    bool maps_all_ = false;
    bool passes_handles_ = false;
};

} // namespace keel::inline KEEL_ABI::detail
