#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/link_state.hpp>
#include <keel/wire/far_slot.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What one save has asked the directories so far.
struct file_search {
    /// The first object of the saved graph, or null. The files that have it are the save's own.
    const any_object* first = nullptr;
    /// The placed files that have been listed again for this save.
    address_map listed = {};
};

/// Tells one save which of the objects outside its graph are in other placed files. A wire to such
/// an object is saved as a wire between files, and a `weak` to one is named to the user.
class far_targets {
public:
    /// `first` is the first object of the graph, or null.
    explicit far_targets(const any_object* first) noexcept : search_{first} {}

    /// The object's address. It is empty unless the object is in another placed file.
    KEEL_COLD KEEL_API std::string_view address_of(side_block& target);

    /// The name of the far slot to save a wire with. It is empty if the wire is left out.
    KEEL_COLD KEEL_API std::string slot_name(side_block& target, std::string_view slot);

    /// Makes a wire to an object of another placed file a wire between files. False if it is not.
    KEEL_COLD KEEL_API bool move(const catalog& types, wire_state& wire);

    /// Notes that a weak handle to such an object is saved as empty. `place` says where the handle
    /// is, as in `Lever "lever".door`.
    KEEL_COLD KEEL_API void drop(std::string_view place, side_block& target);

    /// Lists what was dropped in `options.dropped`. Without that list it fails, and names them.
    [[nodiscard]] KEEL_COLD KEEL_API result<void> report(const save_options& options) const;

private:
    /// The answer for one object.
    struct answer {
        std::string address;
        directory_ptr directory;
    };

    inline const answer& ask(side_block& target);

    file_search search_;
    /// For each side block, its index in `answers_` plus one.
    address_map numbers_;
    vector<answer> answers_;
    vector<std::string> dropped_;
};

/// An object as a message names it: `Lever "lever"`. `id` may be null.
KEEL_COLD KEEL_API std::string object_text(std::string_view class_name, const id_record* id);

/// The class or facet that describes one of a class's ports.
KEEL_API const class_layer& layer_with(const class_info& info, const port& member) noexcept;

/// A far slot for the slot and the target of an ordinary wire. It is null if the catalog lacks
/// those, or if the address is empty.
KEEL_API far_slot_ptr far_slot_for(const catalog& types, const wire_state& wire,
                                   std::string_view address, link_directory* directory);

/// A far slot for one of the class's ports.
KEEL_API far_slot_ptr make_far_slot(const class_info& info, const port& member, link_ptr target);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/far_targets.ipp>
#endif
