#pragma once

// Finds the program's field or enumerator for each of a file's names, by way of the `renamed`,
// `retired` and `converted` entries in the descriptions.
//
// In each function, `saved` has all the names that the file has for one type. `owners` has the
// program's bases, and then the type itself.

#include <keel/codec/lookup.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The name's place in the list, or null.
KEEL_COLD KEEL_API const std::string_view* find_name(const name_list& names,
                                                     std::string_view name) noexcept;

/// For each saved name, the index of its partner in `current`, or `unpaired`. Two enumerators may
/// have the same partner, but two fields may not.
KEEL_COLD KEEL_API vector<std::size_t> pair_names(const name_list& saved, const name_list& current,
                                                  slice<const shape* const> owners);

/// Whether the saved field was retired, under this name or a later one.
KEEL_COLD KEEL_API bool is_retired_field(std::string_view name, const name_list& saved,
                                         slice<const shape* const> owners);

/// The `converted` entries for a saved field: those under its name, or under a later name up to
/// that of its partner. If the file also has the field under a later name there are none, because
/// they would overwrite that newer value.
KEEL_COLD KEEL_API vector<const field_conversion*>
find_conversions_of(std::string_view original, const field_shape* partner, const name_list& saved,
                    slice<const shape* const> owners);

/// Whether a saved struct has several fields, and the program's struct knows none of them.
KEEL_COLD KEEL_API bool is_another_struct(const name_list& saved,
                                          const vector<std::size_t>& partners,
                                          slice<const shape* const> owners);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/pairing.ipp>
#endif
