#include "../position_ids.hpp"
#include "converter.hpp"
#include "files.hpp"
#include "inputs.hpp"
#include "instance_rules.hpp"
#include "objects.hpp"
#include "spelling.hpp"
#include "version_writer.hpp"

#include <keel/core/span_of.hpp>
#include <keel/document/access.hpp>
#include <keel/patch/graph_differ.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/patch_text.hpp>

#include <algorithm>
#include <utility>

namespace tool::merging {
namespace {

/// Gives the two versions of an object's fields and constants one type. The differ compares values
/// whose types differ as wholes, and would report each use of an enum that has gained a name.
void give_same_types(workspace& work, converter& convert, object& before, object& after) {
    const auto together = [&](value& old, value& now) {
        if (old && now) {
            const three<value> alike = convert.bring_together({value{}, now, old});
            old = alike[theirs];
            now = alike[ours];
        }
    };
    if (before.type != after.type) {
        field_table table{work, {before, after, object{}}};
        three<field_list> fields;
        for (field_table::row& row : table.rows) {
            together(row.values[base], row.values[ours]);
        }
        for (const side each : {base, ours}) {
            for (const std::uint32_t index : table.order[each]) {
                fields[each].push_back({table.rows[index].name, table.rows[index].values[each]});
            }
        }
        before = with_fields(work, before, fields[base]);
        after = with_fields(work, after, fields[ours]);
    }
    if (!std::ranges::equal(before.wires, after.wires)) {
        std::vector<wire> olds{before.wires.begin(), before.wires.end()};
        std::vector<wire> news{after.wires.begin(), after.wires.end()};
        for (std::size_t index = 0; index < olds.size() && index < news.size(); ++index) {
            for (std::size_t at = 0;
                 at < olds[index].constants.size() && at < news[index].constants.size(); ++at) {
                together(olds[index].constants[at], news[index].constants[at]);
            }
        }
        before.wires = work.keep(std::move(olds));
        after.wires = work.keep(std::move(news));
    }
}

/// A version as the differ takes it. The image needs its document's ids.
struct loaded_image {
    keel::document contents;
    detail::image_ptr image;
};

keel::result<loaded_image> image_of(workspace& work, const version& source,
                                    const keel::limits& limits) {
    const keel::byte_buffer file = version_writer{work, source}.write();
    keel::result<keel::document> loaded = keel::document::from_bytes(file, {.limits = limits});
    if (!loaded) {
        return loaded.error();
    }
    keel::result<detail::image_ptr> image = detail::take_image(
        keel::catalog{}, {.kept = &detail::document_access::graph_of(*loaded).root}, limits);
    if (!image) {
        return image.error();
    }
    // All of a document is kept data, which a patch replaces as one. Here each field counts.
    image->get()->layout.with_kept_data = {};
    image->get()->layout.left_out = {};
    image->get()->layout.forms = {};
    return loaded_image{std::move(*loaded), std::move(*image)};
}

keel::result<std::string> diff_versions(inputs& read, const keel::limits& limits) {
    workspace& work = read.work;
    // A stub that comes or goes only follows from other changes.
    read.versions[theirs] = read.versions[base];
    share_stubs(work, read.versions);
    converter convert{work};
    for (object_id number = 0; number < work.count(); ++number) {
        object& before = read.versions[base].objects[number];
        object& after = read.versions[ours].objects[number];
        if (before && after && before.type->name() == after.type->name()) {
            give_same_types(work, convert, before, after);
        }
    }
    std::vector<loaded_image> images;
    for (const side each : {base, ours}) {
        version& own = read.versions[each];
        own.order.clear();
        for (const object& listed : own.objects) {
            if (listed.number != root_number) {
                own.order.push_back(listed.number);
            }
        }
        if (object& root = own.objects[root_number]; !root) {
            saved_type handle;
            handle.code = type_code::ref;
            root = make_root(work, {work.types.intern(handle), {"\0\0\0", sizeof(object_id)}});
        }
        keel::result<loaded_image> made = image_of(work, own, limits);
        if (!made || !work.walker.status) {
            return made ? work.walker.status.error() : made.error();
        }
        images.push_back(std::move(*made));
    }
    return detail::diff_images(*images[0].image.get(), *images[1].image.get(),
                               detail::diff_use::restoring)
        .transform([](const detail::counted_ptr<detail::patch_data>& changes) {
            hiding_untyped<detail::patch_value_text> values{*changes.get()};
            return detail::full_text_of({*changes.get()}, values);
        });
}

/// The file in the binary form, with the ids that `keel dump` shows for a file without any.
keel::result<keel::byte_buffer> with_position_ids(const source& file, const keel::limits& limits) {
    if (file.bytes.empty()) {
        return keel::byte_buffer{};
    }
    return load_document(file, limits).and_then([&](const keel::document& contents) {
        detail::document_graph& graph = detail::document_access::graph_of(contents);
        for (const detail::object_ptr& each : graph.objects) {
            keel::set_persistent_id(*each.get(), "");
        }
        return give_position_ids(graph, limits).and_then([&] {
            return contents.to_bytes({.ids = keel::ids::all, .limits = limits});
        });
    });
}

} // namespace

keel::result<std::string> diff_files(const source& before, const source& after,
                                     const keel::limits& limits) {
    three<source> files{before, after, {}};
    {
        inputs read{files, limits};
        const keel::result<void> done = read.read();
        if (!read.lacks_ids) {
            return done ? diff_versions(read, limits) : done.error();
        }
    }
    three<keel::byte_buffer> bytes;
    for (const side each : {base, ours}) {
        keel::result<keel::byte_buffer> made = with_position_ids(files[each], limits);
        if (!made) {
            return made.error();
        }
        bytes[each] = std::move(*made);
        files[each] = {files[each].name, chars_of(detail::span_of(bytes[each]))};
    }
    inputs read{files, limits};
    return read.read().and_then([&] { return diff_versions(read, limits); });
}

} // namespace tool::merging
