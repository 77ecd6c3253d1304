#pragma once

// What a load may leave with an object besides its fields: a persistent id, and the data that
// `unknown::keep` holds for the next save.

#include <keel/core/config.hpp>
#include <keel/object/cast.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_API std::string_view persistent_id_of(const any_object& owner);
KEEL_API void set_persistent_id_of(const any_object& owner, std::string_view id);
KEEL_API std::string_view kept_class_name_of(const any_object& owner) noexcept;
KEEL_API void discard_kept_of(const any_object& owner) noexcept;

} // namespace detail

/// The id that the object has in every file. It is empty until the object has been loaded from a
/// file with ids, saved to one, or given one. The view is valid until the object is destroyed or
/// gets another id.
template <detail::keel_class T>
[[nodiscard]] std::string_view persistent_id(const T& object) {
    return detail::persistent_id_of(detail::whole_of(object));
}

/// Gives the object an id of your own, which may be any string, as an importer does with the names
/// in its source file. Saves then hold ids by default. An empty string takes the id away. No other
/// thread may be saving the object or reading its id.
template <detail::keel_class T>
void set_persistent_id(T& object, std::string_view id) {
    detail::set_persistent_id_of(detail::whole_of(object), id);
}

/// Makes the ids that the calling thread creates from here on follow from `seed`, on every machine.
/// It is for tests and lockstep games. Two threads that use one seed make the same ids.
KEEL_API void seed_ids(std::uint64_t seed) noexcept;

/// Makes the calling thread's new ids random again.
KEEL_API void seed_ids(std::nullopt_t) noexcept;

/// If a load with `unknown::keep` made this object in place of one whose class the catalog lacks,
/// the name of that class. Otherwise it is empty.
template <detail::keel_class T>
[[nodiscard]] std::string_view kept_class_name(const T& object) {
    return detail::kept_class_name_of(detail::whole_of(object));
}

/// Drops the data that `unknown::keep` left with the object, which is then saved as the class that
/// it really is. This also breaks any cycle of kept `ref`s through it.
template <detail::keel_class T>
void discard_kept(const T& object) {
    detail::discard_kept_of(detail::whole_of(object));
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/format/attachments.ipp>
#endif
