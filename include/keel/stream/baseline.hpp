#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The last record that a stream has carried for each of its objects. The writer and the reader
/// each have one, with the same bytes. A shared array is always there as its number.
///
/// A number is used again once it has been retired. So equal bytes mean the same only if none of
/// their numbers has been retired since.
class baseline {
public:
    /// The `definition` of an object whose class the writer sent before the baseline began.
    static constexpr std::uint32_t unknown_class = ~std::uint32_t{0};

    struct record {
        std::string bytes;
        /// Which message carried it. They count from 1, and zero means that there is no record.
        std::uint64_t message = 0;
        /// The index of its class's definition.
        std::uint32_t definition = unknown_class;
    };

    /// What a record counts against `limits::memory`, besides its bytes.
    static constexpr std::size_t record_memory = 2 * sizeof(record);

    /// Null if no message has carried the object since the baseline began.
    [[nodiscard]] const record* find(object_id id) const noexcept {
        return id <= records_.size() && records_[id - 1].message != 0 ? &records_[id - 1] : nullptr;
    }

    /// These note what the present message retires. Arrays count from 1 here, as objects do.
    KEEL_API void retire_object(object_id id);
    KEEL_API void retire_array(std::size_t number);

    /// Whether the number has been retired since this record was carried.
    [[nodiscard]] bool is_object_retired(object_id id, const record& since) const noexcept {
        return id - 1 < objects_retired_.size() && objects_retired_[id - 1] > since.message;
    }
    [[nodiscard]] bool is_array_retired(std::size_t number, const record& since) const noexcept {
        return number - 1 < arrays_retired_.size() && arrays_retired_[number - 1] > since.message;
    }

    /// Whether any number has.
    [[nodiscard]] bool is_any_retired(const record& since) const noexcept {
        return last_retired_ > since.message;
    }

    /// Notes an array that the present message brings. `elements` follow its mark, and start with
    /// their count. All arrays must be added before the first record.
    KEEL_API void add_array(std::string_view elements, std::size_t number);

    /// Notes a record of the present message. It takes effect with `commit`.
    KEEL_API void add_record(object_id id, std::string_view bytes, std::uint32_t definition);

    /// One of these ends each message.
    KEEL_API void commit() noexcept;
    KEEL_API void roll_back() noexcept;

private:
    struct new_array {
        std::string_view elements;
        std::size_t number;
    };

    struct new_record {
        object_id id;
        record next;
    };

    /// By number.
    vector<record> records_;
    /// For each number, the last message that has retired it.
    vector<std::uint64_t> objects_retired_;
    vector<std::uint64_t> arrays_retired_;
    std::uint64_t last_retired_ = 0;
    std::uint64_t message_ = 1;
    /// From the first record on, they are in the order of their addresses.
    vector<new_array> new_arrays_;
    vector<new_record> new_records_;
};

/// The address of some bytes as a number, so that those in different buffers can be put in order.
inline std::uintptr_t order_of(std::string_view bytes) noexcept {
    return reinterpret_cast<std::uintptr_t>(bytes.data());
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/baseline.ipp>
#endif
