#pragma once

#include <keel/archive/find_object.hpp>

#include <keel/archive/file_saver.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/error.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

result<object_ptr> find_by_id(const catalog& types, const root_source& root, std::string_view id,
                              const find_options& options, bool (*is_wanted)(const any_object&),
                              std::string_view wanted) {
    // The first half of a clone meets the same objects as a save, and skips large shared arrays.
    const save_options saving{.limits = options.limits};
    const file_saver pass{types, saving, root, plan_kind::copy_saver};
    encoder& out = pass->begin({});
    out.make_copy();
    pass->ids().set_task(id_saver::task::only_look);
    if (const result<std::size_t> written = pass->write(out, root); !written) {
        return written.error();
    }
    const std::size_t place = pass->ids().keeper_of(id);
    if (place == id_index::none) {
        return make_error(errc::unknown_name, {"no object of the graph has the id \"", id, "\""});
    }
    const any_object& found = *out.objects()[place];
    if (!is_wanted(found)) {
        return make_error(errc::wrong_type, {"the object with the id \"", id, "\" is a ",
                                             type_of(found).qualified_name(), ", not a ", wanted});
    }
    return object_ptr{const_cast<any_object*>(&found)};
}

} // namespace keel::inline KEEL_ABI::detail
