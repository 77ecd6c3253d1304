#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/type_info.hpp>
#include <keel/object/weak.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

struct object_entry;
struct open_variant_tools;

/// Lets a load fill the child objects that constructors have made, in place of replacing them.
class child_source {
public:
    /// Creates the object of an entry whose class `is_watched`.
    virtual bool create(object_entry& place) = 0;
    /// A handle to `found` is about to replace one to `made`.
    virtual void offer(object_entry& found, any_object& made) = 0;
    /// The root value has been constructed, and is about to be filled.
    virtual void meet_root(part root) = 0;

protected:
    ~child_source() = default;
};

/// Reads a shared array's count and elements into a new block. `block` starts as the array that
/// the new one replaces.
using elements_reader = bool (*)(codec_input& in, array_ptr& block, const plan* how);

/// What a codec reads from: the bytes, and a way to read handles. This is all that users' templates
/// see of a load. The `decoder` implements it, and holds the tables of objects and arrays.
class codec_input : public binary_reader {
public:
    /// Reads a handle to an object, which must be an `expected`. Its first mention creates it.
    virtual bool get_ref(const type_info& expected, object_ptr& handle) = 0;
    virtual bool get_weak(const type_info& expected, weak_ptr& handle) = 0;

    /// Call it in long loops. It reports progress now and then, and is false if the user cancels.
    [[nodiscard]] bool keep_going() { return remaining() >= next_report_ || report(); }

    /// Reports progress at once.
    [[nodiscard]] virtual bool report() = 0;

    /// Whether a container's next entry is to be dropped, because its part `index` is an enumerator
    /// or an alternative that the program no longer has.
    [[nodiscard]] bool is_next_gone(const plan* container, std::size_t index = 0) const {
        const plan* const how = part_of(container, index);
        return how != nullptr && how->needs_gap_reader && gaps->is_next_gone(*how);
    }

    /// Fails the load if a setter or a codec has refused the value that was read from `place`.
    bool accept(const outcome& answer, const std::byte* place) {
        return answer.has_value() || fail_refused(answer.error(), place);
    }

    /// Fails the load because `depth.enter()` has refused a struct of this name.
    KEEL_COLD KEEL_API bool fail_too_deep(std::string_view name);

    /// How many of `count` elements to reserve memory for. A file may lie about a count, so the
    /// total is bounded by the file's size. Beyond that, containers grow as they are filled.
    [[nodiscard]] std::size_t affordable(std::size_t count, std::size_t element_size) noexcept {
        const std::uint64_t most = reservable_ / element_size;
        count = count < most ? count : static_cast<std::size_t>(most);
        reservable_ -= count * element_size;
        return count;
    }

    /// Never null.
    const load_context* context;
    nesting depth;
    /// Counts the handles that were read as empty, but may have had an object when they were saved.
    std::size_t absent_targets = 0;
    /// If it is set, such a weak handle is read as what this returns, in place of an empty one.
    weak_ptr (*make_absent_handle)() = nullptr;
    /// The value being filled is as its constructor left it. Only set if there are `children`.
    bool is_fresh = false;
    /// The bytes have `purpose::transfer`, so this is an assignment and not a load.
    bool is_transfer = false;
    /// The bytes are a patch's, so they change a living graph.
    bool is_edit = false;
    child_source* children = nullptr;
    /// Set whenever there are plans.
    gap_reader* gaps = nullptr;
    open_variant_tools* open_variants = nullptr;

protected:
    codec_input(const load_context& services, nesting limit) noexcept
        : context(&services), depth(limit) {}
    codec_input(codec_input&&) = default;
    ~codec_input() = default;

    /// How many bytes `affordable` may still grant.
    std::uint64_t reservable_ = 0;
    /// `keep_going` calls `report` once fewer bytes than this remain.
    std::size_t next_report_ = 0;

private:
    KEEL_COLD KEEL_API bool fail_refused(const error& cause, const std::byte* place);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/input.ipp>
#endif
