#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/json_stream.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Fills a `json_tape` from the events of RapidJSON's reader. It refuses what RapidJSON does not: a
/// text that is nested too deeply, and an object that has a key twice.
class tape_builder {
public:
    /// RapidJSON's iterative reader reports a bracket before it takes it from the stream, and its
    /// recursive reader after.
    tape_builder(std::string_view text, std::size_t depth_limit, bool is_iterative)
        : tape(text), in(text, json_tape::start_of(text)), depth_limit_(depth_limit),
          bracket_length_(is_iterative ? 0 : 1) {}

    json_tape tape;
    json_stream in;
    /// Set if an event was refused.
    std::optional<error> failure;

    // The events, by RapidJSON's names. Those of a scalar come after it has been read.

    bool Null() { return add(kind::null, 4); }
    bool Bool(bool value) { return add(kind::boolean, value ? 4 : 5); }
    KEEL_ALWAYS_INLINE bool RawNumber(const char*, std::size_t size, bool) {
        return add(kind::number, size);
    }
    bool StartArray() { return start(kind::array); }
    bool StartObject() { return start(kind::object); }

    KEEL_ALWAYS_INLINE bool String(const char*, std::size_t, bool) {
        add(kind::string, in.Tell() - in.string_offset());
        return in.unescaped.empty() || store_unescaped();
    }

    KEEL_ALWAYS_INLINE bool Key(const char*, std::size_t, bool) {
        if (!String(nullptr, 0, false)) {
            return false;
        }
        key_hashes_.push_back(hash_text(tape.string(tape.size() - 1)));
        return true;
    }

    bool EndArray(std::size_t count) {
        tape.close(open_.back().container, count);
        open_.pop_back();
        return true;
    }

    bool EndObject(std::size_t count) {
        const auto [object, first_key] = open_.back();
        EndArray(count);
        const bool is_accepted = !has_equal_hashes(first_key) || refuse_repeated_keys(object);
        key_hashes_.shorten(first_key);
        return is_accepted;
    }

    // RapidJSON needs these, but gives every number to `RawNumber`.
    static bool Int(int) { return false; }
    static bool Uint(unsigned) { return false; }
    static bool Int64(std::int64_t) { return false; }
    static bool Uint64(std::uint64_t) { return false; }
    static bool Double(double) { return false; }

private:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// A container whose closing bracket has not come yet.
    struct level {
        node container;
        /// Where its keys begin in `key_hashes_`.
        std::size_t first_key;
    };

    /// Adds a node for the last `length` bytes that were read.
    KEEL_ALWAYS_INLINE bool add(kind what, std::size_t length) {
        tape.add(what, in.Tell() - length, length);
        return true;
    }

    bool start(kind what) {
        if (open_.size() == depth_limit_) [[unlikely]] {
            return fail_depth();
        }
        open_.push_back({tape.size(), key_hashes_.size()});
        tape.add(what, in.Tell() - bracket_length_, 0);
        return true;
    }

    KEEL_NOINLINE KEEL_API bool store_unescaped();

    /// Whether two of `key_hashes_`, from `first` on, are equal. If not, no key is repeated.
    KEEL_NOINLINE KEEL_API bool has_equal_hashes(std::size_t first);

    /// Compares the keys themselves.
    KEEL_NOINLINE KEEL_API bool refuse_repeated_keys(node object);

    KEEL_COLD KEEL_API bool fail_depth();
    KEEL_COLD inline bool fail(errc code, std::size_t offset, text_parts reason);

    std::size_t depth_limit_;
    std::size_t bracket_length_;
    vector<level> open_;
    /// For each key of the open objects.
    vector<std::uint64_t> key_hashes_;
    /// The table of `has_equal_hashes`. It is a member so that its memory is used again.
    vector<std::uint64_t> seen_hashes_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/tape_builder.ipp>
#endif
