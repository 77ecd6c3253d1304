#pragma once

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/stack.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/patch/byte_text.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Hears of the parts of a saved value whose bytes mean something only in their own message. All
/// other bytes can be compared, hashed and copied as they are. Each function returns false to stop.
class value_visitor {
public:
    /// `number` is the four bytes of a `ref` or a `weak`.
    virtual bool meet_handle(const saved_type& type, std::string_view number) = 0;

    /// A shared array that is not empty. `mention` is its mark, and its elements if they follow.
    virtual bool meet_array(const saved_type& type, std::string_view mention) = 0;

    /// A variant holds this alternative. Its value comes next.
    virtual bool meet_choice(const saved_type& /*alternative*/, std::string_view /*index*/) {
        return true;
    }

    /// An asset comes next. `saved` is its key, with the size before it.
    virtual void meet_asset(std::string_view /*saved*/) {}

protected:
    ~value_visitor() = default;
};

/// The parts of one saved value: fields, elements, or a map's keys and values in turn.
class value_parts {
public:
    [[nodiscard]] std::size_t size() const noexcept { return count_; }

    [[nodiscard]] std::string_view operator[](std::size_t index) const noexcept {
        if (stride_ != 0) {
            return {first_ + (index * stride_), stride_};
        }
        const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
        return {first_ + begin, ends_[index] - begin};
    }

    /// The first index from `from` on at which the parts of `other` have other bytes, or `size()`.
    /// Both must be lists or arrays of as many plain elements, of one type.
    [[nodiscard]] KEEL_API std::size_t next_difference(const value_parts& other,
                                                       std::size_t from) const noexcept;

    /// The bytes of the `whole` value before its first part, such as a count.
    [[nodiscard]] std::string_view head_of(std::string_view whole) const noexcept {
        return whole.substr(0, static_cast<std::size_t>(first_ - whole.data()));
    }

    /// Of a variant: the index of its alternative.
    std::size_t choice = 0;

private:
    friend class value_walker;

    const char* first_ = nullptr;
    std::size_t count_ = 0;
    /// The size of each part, if they all have one. Otherwise `ends_` has their offsets.
    std::size_t stride_ = 0;
    vector<std::size_t> ends_;
};

/// Passes over saved values by their types in a schema. It checks all that it reads, so the bytes
/// may come from anywhere. A visitor may call it again.
class value_walker {
public:
    /// Bounds the work on bytes that cannot be trusted.
    void set_budget(load_budget budget) noexcept { in_.budget = budget; }

    /// How deeply the structs of one value may nest. Plain ones do not count.
    void set_nesting_limit(std::size_t limit) noexcept { structs_left_ = limit; }

    /// Passes over the value at the start of `bytes`, and removes it from them. `visitor` may be
    /// null. False if the value is damaged or the visitor has stopped.
    KEEL_API bool pass(const saved_type& type, std::string_view& bytes,
                       value_visitor* visitor = nullptr);

    /// The same for the count and the elements of the shared array `type`.
    KEEL_API bool pass_array(const saved_type& type, std::string_view& elements,
                             value_visitor* visitor);

    /// The same for the fields of a record.
    KEEL_API bool pass(const vector<const saved_type*>& fields, std::string_view& bytes,
                       value_visitor* visitor = nullptr);

    /// Splits a value that is not a leaf or a shared array. It must not be damaged.
    KEEL_API value_parts split(const saved_type& type, std::string_view bytes);
    KEEL_API value_parts split(const vector<const saved_type*>& fields, std::string_view bytes);

    /// One level of a recursion over values, the walker's own or its user's.
    class level {
    public:
        explicit level(value_walker& walker) noexcept : walker_(walker) { ++walker.depth_; }
        level(const level&) = delete;
        level& operator=(const level&) = delete;
        ~level() { --walker_.depth_; }

        /// False if the stack is full. The walker then has that `status`.
        [[nodiscard]] bool fits() const { return walker_.depth_ <= shallow || walker_.has_room(); }

    private:
        /// Most values are no deeper than this, so the stack is not measured for them.
        static constexpr std::size_t shallow = 8;

        value_walker& walker_;
    };

    /// The first failure. Results that were worked out after one mean nothing.
    result<void> status;

private:
    /// Each of these three passes over the cheapest values that are left, and calls the next.
    KEEL_ALWAYS_INLINE bool walk(const saved_type& type, value_visitor* visitor);
    KEEL_NOINLINE inline bool walk_leaf(const saved_type& type, value_visitor* visitor);
    KEEL_NOINLINE inline bool walk_container(const saved_type& type, value_visitor* visitor);
    inline bool walk_elements(const saved_type& type, std::size_t count, value_visitor* visitor);
    KEEL_NOINLINE inline bool walk_array(const saved_type& type, value_visitor* visitor);

    /// Reads what comes before a container's parts, and gives their number.
    inline bool read_head(const saved_type& type, std::size_t& count, std::size_t& choice);

    /// Calls `work` with `bytes` as the input, and then goes on with the earlier input.
    template <class Work>
    bool within(std::string_view& bytes, Work work);

    KEEL_NOINLINE KEEL_API bool has_room();

    /// Notes the reader's error in `status`, and returns false.
    KEEL_COLD inline bool fail();

    binary_reader in_;
    std::size_t depth_ = 0;
    std::size_t structs_left_ = ~std::size_t{0};
    stack_gauge stack_;
};

/// Whether a value has no parts that a patch can name. A shared array is one, as it cannot change.
constexpr bool is_leaf(type_code code) noexcept {
    return code < type_code::list || code == type_code::shared_array ||
           code == type_code::enumeration;
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/value_walker.ipp>
#endif
