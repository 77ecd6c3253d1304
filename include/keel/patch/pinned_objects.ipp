#pragma once

#include <keel/patch/pinned_objects.hpp>

#include <keel/value/transfer.hpp>

namespace keel::inline KEEL_ABI::detail {

bool pinned_objects::search(const part& value) const {
    struct ref_lister final : encoder {
        using encoder::encoder;

        void put_weak(const weak_ptr&) override { put_ref(nullptr); }
    } out{transfer{}.out.depth};
    out.pass_handles();
    value.type->actions->write(out, value.address);
    bool is_found = false;
    for (const any_object* const each : out.objects()) {
        is_found = is_found || has(each);
    }
    return is_found;
}

} // namespace keel::inline KEEL_ABI::detail
