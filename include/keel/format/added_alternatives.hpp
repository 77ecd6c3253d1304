#pragma once

// An open variant, such as flow::saved_value, can hold a value of any type. In a file it is an
// ordinary variant, with one more alternative for each type that the saved values had.

#include <keel/codec/address_map.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A type from a file, which can be kept after the load because it shares the file's schema.
struct kept_type : counted<kept_type> {
    schema_ptr source;
    saved_type type;
};

/// The type of an added alternative. Either `current` or `saved` is set.
struct added_alternative {
    std::string label;
    /// One of the program's types.
    const shape* current = nullptr;
    /// A type from an earlier file. It is part of `kept`, which keeps it alive.
    const saved_type* saved = nullptr;
    counted_ptr<kept_type> kept = {};
};

/// The alternatives that one file or stream adds to its open variants. The list only grows.
class added_alternatives {
public:
    /// Which part of a message is being written. It decides whether an alternative can be added.
    enum class stage {
        /// The root or a new object. Their types are written afterwards, so anything can be added.
        values,
        /// An object that an earlier message carried. The reader knows its class with the
        /// alternatives of that time.
        resent_objects,
        /// The constants of wires. Their types are written first, so nothing can be added.
        constants,
    };

    stage writing = stage::values;

    [[nodiscard]] const vector<added_alternative>& all() const noexcept { return all_; }

    /// The index in `all` of a shape or a saved type. If it is new, `make()` gives its entry.
    template <class Make>
    result<std::size_t> find_or_add(const void* type, Make make) {
        const bool is_new = numbers_.find(type) == 0;
        if (is_new && writing == stage::constants) {
            return make_error(errc::wrong_type,
                              {"a wire's constant cannot hold a ", make().label,
                               " in a saved_value; give the slot's parameter that type"});
        }
        if (is_new) {
            all_.push_back(make());
            numbers_[type] = static_cast<std::uint32_t>(all_.size());
        }
        const std::size_t index = numbers_.find(type) - 1;
        if (writing == stage::resent_objects && index >= first_sent_) {
            return make_error(errc::wrong_type,
                              {"an object that is sent again now holds a ", all_[index].label,
                               ", which its class in this stream cannot; send a clone"});
        }
        return index;
    }

    /// Adds an alternative to a list that is only read.
    void add(added_alternative made) { all_.push_back(std::move(made)); }

    /// Called when the type of an open variant has been written, with all the alternatives so far.
    void note_written() noexcept { is_written_ = true; }

    [[nodiscard]] bool is_written() const noexcept { return is_written_; }

    /// Whether the definitions that a stream has sent lack some of the alternatives.
    [[nodiscard]] bool have_outgrown_stream() const noexcept { return all_.size() > last_sent_; }

    /// Called when a message has been sent.
    void commit() noexcept {
        if (is_written_) {
            last_sent_ = all_.size();
            first_sent_ = first_sent_ == none_sent ? last_sent_ : first_sent_;
        }
    }

private:
    static constexpr std::size_t none_sent = ~std::size_t{0};

    vector<added_alternative> all_;
    /// For each type, its index plus one.
    address_map numbers_;
    bool is_written_ = false;
    /// The size of the list in the first message that had an open variant, and in the last message.
    std::size_t first_sent_ = none_sent;
    std::size_t last_sent_ = none_sent;
};

} // namespace keel::inline KEEL_ABI::detail
