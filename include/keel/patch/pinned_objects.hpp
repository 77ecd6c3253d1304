#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/format/id_index.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/id_records.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The objects that keep their present owners while a patch is applied, because it would otherwise
/// drop a moved object from the graph. Mostly there are none. See `move_checker`.
class pinned_objects {
public:
    [[nodiscard]] bool empty() const noexcept { return ids_.empty(); }

    /// False if it was pinned already.
    bool add(const id_record& id) { return ids_[&id]++ == 0; }

    [[nodiscard]] bool has(const id_record* id) const noexcept {
        return id != nullptr && ids_.find(id) != 0;
    }

    [[nodiscard]] bool has(const any_object* target) const noexcept {
        return !empty() && target != nullptr && has(find_id(*target));
    }

    /// Whether the value has a `ref` to one of them. It may have no type.
    [[nodiscard]] bool are_in(const part& value) const {
        return !empty() && value.type != nullptr && search(value);
    }

private:
    [[nodiscard]] KEEL_COLD KEEL_API bool search(const part& value) const;

    address_map ids_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/pinned_objects.ipp>
#endif
