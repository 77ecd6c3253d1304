#pragma once

#include <keel/patch/restorer.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/trial_load.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/patch/far_image_handles.hpp>
#include <keel/patch/file_matcher.hpp>
#include <keel/patch/file_order.hpp>
#include <keel/patch/graph_applier.hpp>
#include <keel/patch/graph_differ.hpp>
#include <keel/patch/image_file.hpp>
#include <keel/patch/image_writer.hpp>

#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

result<image_ptr> image_of_load(const catalog& types, const shape& type, root_loader load,
                                const limits& most) {
    temporary_root loaded{type};
    result<image_ptr> image = image_ptr{};
    const auto take = [&](bool has_ids) {
        image = has_ids
                    ? take_image(types, {&type, loaded.value.view().address}, most)
                    : make_error(
                          errc::bad_value,
                          {"the file has no persistent ids, so its objects cannot be matched with "
                           "living ones; save it with {.ids = keel::ids::all}, or as text"});
    };
    const root_target::inspection inspect{take};
    const result<void> status = load(loaded.target(inspect));
    return status ? std::move(image) : status.error();
}

result<void> restore_image(const catalog& types, const graph_image& wanted, const root_source& root,
                           bool is_const, const apply_options& options) {
    const result<image_ptr> present =
        take_image(types, root, options.context, options.limits, image_use::comparing);
    if (!present) {
        return present.error();
    }
    const part place{root.type, root.address, is_const};
    if (wanted.suits(types) || wanted.schema.get() == present->get()->schema.get()) {
        return change_to(types, *present->get(), wanted, diff_use::restoring, place, options);
    }
    std::vector<std::string> dropped;
    const result<byte_buffer> file =
        file_of(wanted, {.ids = ids::all, .limits = options.limits, .dropped = &dropped});
    if (!file) {
        return file.error();
    }
    const bool has_kept_data = !wanted.layout.with_kept_data.empty();
    const load_options loading{has_kept_data ? unknown::keep : options.unknown, options.report,
                               options.context, options.limits};
    const auto load = [&](const root_target& into) {
        return load_bytes(types, span_of(*file), loading, into);
    };
    const result<image_ptr> converted = image_of_load(types, *root.type, load, options.limits);
    if (!converted) {
        return converted.error();
    }
    // The file's ids count as saved, which those of a snapshot must not.
    if (const id_list& loaded = converted->get()->ids;
        !loaded.empty() && !writes_ids(wanted, ids::kept)) {
        loaded[0]->batch().is_filed.store(false, std::memory_order_relaxed);
    }
    return change_to(types, *present->get(), *converted->get(), diff_use::reloading, place,
                     options);
}

/// The class and the id of an image's root object, as in `the Door "gate"`.
inline std::string name_of_root(const graph_image& image) {
    id_buffer room;
    return image.ids.empty() ? std::string{"null"}
                             : concatenate({"the ", image.class_of(1).name, " \"",
                                            text_of(*image.ids[0], room), "\""});
}

/// Fails unless two images whose root is a handle have the same object there.
inline result<void> check_same_root(const graph_image& present, const graph_image& wanted) {
    const std::string living = name_of_root(present);
    const std::string loaded = name_of_root(wanted);
    if (living == loaded) {
        return {};
    }
    return make_error(errc::bad_value,
                      {"the file's root is ", loaded, ", and the graph's is ", living,
                       "; to replace the root, give a keel::ref that is not const"});
}

/// `change_to` for the image of a file. Later saves then keep that file's order and comments.
inline result<void> change_to_file(const catalog& types, const graph_image& present,
                                   graph_image& wanted, const part& root,
                                   const apply_options& options) {
    const id_list listed = wanted.ids;
    result<void> status = match_file(present, wanted);
    if (status) {
        status = change_to(types, present, wanted, diff_use::reloading, root, options);
    }
    if (status && !listed.empty() && !present.ids.empty()) {
        id_file& loaded = *wanted.unfiled.file.get();
        follow_file(*present.unfiled.file.get(), loaded, listed, wanted.ids);
        // A save continues the file of the first object, which may be one that the load brought.
        if (wanted.ids[0] != present.ids[0]) {
            follow_file(loaded, loaded, listed, wanted.ids);
        }
    }
    return status;
}

result<void> reload_graph(const catalog& types, root_loader load, const root_source& root,
                          bool is_const, const load_options& options, bool* has_other_root) {
    result<void> status = hide_cold_calls([&]() -> result<void> {
        // The other limits are for the file. The graph may have grown beyond them.
        const limits most{.nesting = options.limits.nesting};
        const result<image_ptr> wanted = image_of_load(types, *root.type, load, most);
        const auto take = [&] { return take_image(types, root, most, image_use::comparing); };
        result<image_ptr> present = wanted ? take() : wanted;
        if (present && move_wires_of_file(types, *present->get(), *wanted->get())) {
            present = take();
        }
        if (!present) {
            return present.error();
        }
        if (result<void> same =
                is_const ? check_same_root(*present->get(), *wanted->get()) : result<void>{};
            !same) {
            if (has_other_root != nullptr) {
                *has_other_root = true;
            }
            return same;
        }
        return change_to_file(types, *present->get(), *wanted->get(),
                              {root.type, root.address, is_const},
                              {.context = options.context, .limits = most});
    });
    if (!status) {
        clear_report(options);
    }
    return status;
}

} // namespace keel::inline KEEL_ABI::detail
