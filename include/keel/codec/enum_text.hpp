#pragma once

// An enum's value as text and back: `green`, or `read | write` for flags.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The names and numbers of one enum, as the program has it or as a file saved it. It is a view:
/// the enumerators must outlive it.
class enum_names {
public:
    /// The program's enum. Aliases and old names are read too. Names are joined only if it has
    /// flags.
    KEEL_API explicit enum_names(const shape& type) noexcept;

    /// A file's enum. Each Saved has a `name` and a `value`, and the values ascend. A file does not
    /// say whether an enum has flags, so the names of single bits are always joined.
    template <class Saved>
    enum_names(const Saved* first, std::size_t count) noexcept
        : entries_(first), count_(count), entry_at_([](const void* all, std::size_t index) {
              const Saved& found = static_cast<const Saved*>(all)[index];
              return entry{found.name, found.value};
          }) {}

    /// The number's name, or the names of its flags. Empty if it has neither.
    [[nodiscard]] KEEL_API std::string names_of(std::int64_t number) const;

    /// The same, but a number without names is given in digits.
    [[nodiscard]] KEEL_API std::string text_of(std::int64_t number) const;

    /// Reads a name, or flags in any order. It does not read digits. If it fails, `number` does not
    /// change.
    [[nodiscard]] KEEL_API bool parse(std::string_view text, std::int64_t& number) const;

    /// The end of a message about a text that `parse` refused: "; the nearest is green".
    [[nodiscard]] KEEL_COLD KEEL_API std::string hint_for(std::string_view text) const;

    /// The top flag of a signed type is negative: -128 for 8 bits. If this is false, a value with
    /// that flag and others has no names. Text files spell such a value in digits.
    bool joins_negative_flag = true;

    /// Set it to false for a name that was saved without its enum's other names. Nothing could then
    /// show that a marker such as `first_weapon` has passed to another enumerator.
    bool reads_markers = true;

private:
    /// One enumerator, from either the program or a file.
    struct entry {
        std::string_view name;
        std::int64_t value;
    };

    /// These give the enumerator's index, or `count_` if there is none.
    [[nodiscard]] KEEL_API std::size_t find(std::int64_t number) const noexcept;
    [[nodiscard]] KEEL_API std::size_t find(std::string_view name) const noexcept;

    [[nodiscard]] entry at(std::size_t index) const noexcept { return entry_at_(entries_, index); }
    [[nodiscard]] KEEL_API bool joins_names() const noexcept;

    const void* entries_;
    std::size_t count_;
    entry (*entry_at_)(const void* all, std::size_t index);
    /// Null for a file's enum.
    const shape* type_ = nullptr;
};

/// Whether the values of the program's enum may be combinations of its enumerators.
constexpr bool has_flags(const shape& type) noexcept {
    return type.enum_values == enum_kind::flags || type.enum_values == enum_kind::combinations;
}

/// Calls `take` with each name in `read | write`, without its spaces. It stops and returns false as
/// soon as `take` returns false.
KEEL_API bool for_each_flag_name(std::string_view text, function_ref<bool(std::string_view)> take);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/enum_text.ipp>
#endif
