#pragma once

// Finds the program's alternative for each alternative of a saved variant. An alternative is known
// by its label, which spells its type: `list<f32>`, `Door`.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// How well one of the program's types could take a saved one, from worst to best.
enum class likeness {
    none,
    has_room, ///< They differ, but everything saved has a place.
    same
};

/// Gives the present name of the class that a file knows by this name. Empty if there is none.
using class_renamer = function_ref<std::string_view(std::string_view name)>;

/// What `pair_alternatives` needs to know of a file's variant.
struct saved_variant {
    /// One alternative, and the index of the program's. That starts as `unpaired`.
    struct alternative {
        std::string_view name;
        type_code code;
        std::size_t partner;
    };

    slice<alternative> alternatives;
    /// The classes whose `retired` entries apply.
    slice<const shape* const> owners;
    class_renamer present_class_name;
    /// Compares the structure of the alternative at `index` with one of the program's types.
    function_ref<likeness(std::size_t index, const shape& type)> likeness_to;
};

/// Sets the partners. It pairs alternatives by their labels, and those that share a label by their
/// structure. If either of two could be meant, the saved one gets no partner.
KEEL_COLD KEEL_API void pair_alternatives(const saved_variant& saved, const shape& current);

/// Whether `keel::formerly` says that the type had this name.
KEEL_COLD KEEL_API bool was_called(const shape& type, std::string_view name) noexcept;

/// A saved label, with the present name for each renamed type in it.
KEEL_COLD KEEL_API std::string with_present_names(std::string_view label, const shape& variant,
                                                  class_renamer present_class_name);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/alternative_pairing.ipp>
#endif
