#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/message_layout.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/text.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/weak.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class added_alternatives;
class link_state;

/// A shared array that has a number in the bytes.
struct known_array {
    array_ptr array;
    const type_identity* element;
    /// It is a `kept_array`, which a clone may share with the original.
    bool is_kept = false;
    /// If it stands for what a `std::shared_ptr` leads to: the address of that.
    const void* pointee = nullptr;
};

/// A saved shared array starts with a mark. `new_array_mark + n` refers to the nth earlier array.
inline constexpr std::size_t empty_array_mark = 0;
inline constexpr std::size_t new_array_mark = 1;

/// What a codec writes to: the bytes, and a way to write handles. This is all that users' templates
/// see of a save. The `encoder` implements it, and holds the tables of objects and arrays.
class codec_output : public binary_writer {
public:
    /// What the bytes are for. That decides how handles are written, and which values are refused.
    enum class purpose : std::uint8_t {
        /// A file. Each object and array is written once, and then referred to by its number.
        file,
        /// A message of a stream. What earlier messages have sent keeps its number.
        stream,
        /// A clone. Owned objects are written as for a file. Other objects, and arrays without
        /// handles, are shared with the original.
        copy,
        /// One value that is assigned or compared. The reader gets the very same handles.
        transfer,
        /// The sort keys of a container's entries. These bytes are never read.
        sorting,
    };

    /// Where the handles that are being written come from. Looking every object up in a map would
    /// be slow, and the origin says when that can be skipped.
    enum class origin : std::uint8_t {
        /// A member of an object. Each is written once, so an object with one count and no weak
        /// handle cannot be met again, and needs no entry in the map.
        member,
        /// The value being saved. It may also be a member, and so be written twice.
        root,
        /// A getter or a codec, which may return a handle to any object, even a temporary one.
        function,
        /// A member, in a save of only some objects. Its handles are treated as those of a
        /// function.
        any_member,
    };

    [[nodiscard]] purpose use() const noexcept { return use_; }

    /// Whether the bytes are read later, perhaps by another build. A value that could not be loaded
    /// must then be refused at once.
    [[nodiscard]] bool is_for_later() const noexcept {
        return use_ == purpose::file || use_ == purpose::stream;
    }

    /// Whether the bytes are read in this process, while what they refer to is alive.
    [[nodiscard]] bool stays_in_memory() const noexcept {
        return use_ == purpose::copy || use_ == purpose::transfer;
    }

    /// Whether the reader builds a whole new graph from the bytes.
    [[nodiscard]] bool is_for_new_graph() const noexcept {
        return is_for_later() || use_ == purpose::copy;
    }

    /// Sets the origin, and returns the previous one.
    origin set_origin(origin from) noexcept {
        const origin previous = origin_;
        origin_ = from;
        return previous;
    }

    /// Writes an object's id. The first mention of an object queues it to be written.
    virtual void put_ref(any_object* target) = 0;

    /// Writes the id of a weak handle's object, or zero if no `ref` brings that into the bytes.
    virtual void put_weak(const weak_ptr& handle) = 0;

    /// Writes an asset's key. If the bytes stay in memory, `handle` may hold the asset's handle.
    void put_asset(std::string_view key, const array_ptr& handle = {}) {
        put_string(key);
        note_asset(key.size(), handle);
    }

    /// Notes a link whose address is the last `size` bytes. If they stay in memory, it is passed
    /// beside them.
    virtual void note_link(link_state& target, std::size_t size) = 0;

    /// Writes a shared array's mark. If this returns true, its elements and `end_array` follow.
    virtual bool begin_array(const known_array& known, bool has_handles) = 0;

    /// Gives a number to the array whose elements have just been written.
    void end_array(const array_ptr& array, bool is_kept = false) {
        note_array({array, nullptr, is_kept});
    }

    /// Tells a snapshot the form of the value that is written next.
    void note_form(value_form form) {
        if (layout != nullptr) [[unlikely]] {
            layout->forms.push_back({buffer().size(), form});
        }
    }

    /// Call it in long loops. It reports progress now and then, and is false after a failure.
    [[nodiscard]] bool keep_going() { return buffer().size() < next_report_ || report(); }

    /// Fails the save. Only the first failure is kept. Writing may go on, but its bytes are unused.
    KEEL_COLD KEEL_API void fail(errc code, std::string_view reason);
    KEEL_COLD KEEL_API void fail(errc code, text_parts reason);

    /// Fails the save because `depth.enter()` has refused a struct of this name.
    KEEL_COLD KEEL_API void fail_too_deep(std::string_view name);

    nesting depth;
    /// What a load of these bytes will count against `limits::memory`.
    std::uint64_t memory = 0;
    /// Some `char` or `wchar_t` has been negative, so the schema must call those types signed.
    bool has_negative_character = false;
    /// Only a load can tell whether some value is accepted, as by a setter. See `try_loading`.
    bool may_be_refused = false;
    /// A load of some value would take a service from its context.
    bool needs_context = false;
    /// Assets' handles are passed beside the bytes, even though those are a file's.
    bool passes_assets = false;
    /// Collects the types that open variants hold. Null unless the bytes will have a schema.
    added_alternatives* added = nullptr;
    /// Set for a snapshot. As in a clone, the objects that only weak handles and wires lead to then
    /// get numbers too.
    message_layout* layout = nullptr;

protected:
    explicit codec_output(nesting limit) noexcept : depth(limit) {}
    codec_output(codec_output&&) = default;
    codec_output& operator=(codec_output&&) = default;
    ~codec_output() = default;

    purpose use_ = purpose::file;
    origin origin_ = origin::member;
    /// The size of the buffer at which `keep_going` next calls `report`.
    std::size_t next_report_ = ~std::size_t{0};

private:
    virtual void note_asset(std::size_t key_size, const array_ptr& handle) = 0;
    virtual void note_array(const known_array& known) = 0;
    virtual void note_failure(const error& cause) = 0;
    virtual bool report() = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/output.ipp>
#endif
