#pragma once

#include <keel/patch/image_file.hpp>

#include <keel/archive/id_saver.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/format/sections.hpp>
#include <keel/patch/far_image_handles.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool writes_ids(const graph_image& image, ids wanted) noexcept {
    bool has_ids = (wanted == ids::all || (wanted == ids::kept && image.layout.has_link)) &&
                   !image.ids.empty();
    for (std::size_t place = 0; wanted == ids::kept && !has_ids && place < image.ids.size();
         ++place) {
        has_ids = is_filed(*image.ids[place]);
    }
    return has_ids;
}

/// Removes the constants of the wires that leave the graph from the body, and lists the other
/// wires. One into another placed file stays, as a wire between files.
inline result<void> keep_inner_wires(const graph_image& image, byte_buffer& body,
                                     binary_writer& listed, far_targets& others) {
    std::size_t kept_end = image.layout.constants;
    for (const graph_image::wire& each : image.wires) {
        const auto begin = static_cast<std::size_t>(bytes_of(each.constants) - image.bytes.data());
        const bool is_inner = image.has_record(each.target);
        const std::string far_head = is_inner ? "" : saved_far_head(image, each, others);
        if (const std::string_view head = is_inner ? each.head : far_head; !head.empty()) {
            listed.put_bytes(head.data(), head.size());
            std::memmove(body.data() + kept_end, body.data() + begin, each.constants.size());
            kept_end += each.constants.size();
        } else if (!image.arrays.empty() &&
                   image.arrays.back().elements.data() > each.constants.data()) {
            // Later arrays would get other numbers.
            return make_error(
                errc::bad_value,
                {"a snapshot cannot be saved while a wire leaves the graph and wires' "
                 "constants have shared arrays of their own; save the graph itself"});
        }
    }
    body.shorten(kept_end);
    return {};
}

/// Removes the values of these fields from the body, and marks each as absent.
inline void leave_out(const vector<message_layout::range>& fields, byte_buffer& body) noexcept {
    std::size_t removed = 0;
    for (std::size_t index = 0; index < fields.size(); ++index) {
        const auto [begin, end] = fields[index];
        const std::size_t next = index + 1 < fields.size() ? fields[index + 1].begin : body.size();
        body[begin - removed] = std::byte{0};
        removed += end - begin - 1;
        std::memmove(body.data() + end - removed, body.data() + end, next - end);
    }
    body.shorten(body.size() - removed);
}

result<byte_buffer> file_of(const graph_image& image, const save_options& options) {
    const std::span<const std::byte> all = span_of(image.bytes);
    const auto body_end = header_size + static_cast<std::size_t>(read_header(all, {})->body_size);
    binary_reader tables{{all.first(all.size() - checksum_size).subspan(body_end)}};
    section_table sections;
    static_cast<void>(sections.read(tables));

    binary_writer out;
    static_cast<void>(out.buffer().try_reserve(all.size()));
    out.put_bytes(all.data(), body_end);
    for (const std::size_t offset : image.layout.late_handles) {
        if (!image.has_record(load_number<object_id>(&all[offset]))) {
            store_number(out.buffer().data() + offset, object_id{0});
        }
    }
    const object_ptr first = image.ids.empty() ? object_ptr{} : lock_owner(*image.ids[0]);
    far_targets others{first.get()};
    drop_far_weak_handles(image, others);
    if (const result<void> reported = others.report(options); !reported) {
        return reported.error();
    }
    binary_writer wires;
    if (const result<void> kept = image.wires.empty()
                                      ? result<void>{}
                                      : keep_inner_wires(image, out.buffer(), wires, others);
        !kept) {
        return kept.error();
    }
    leave_out(image.layout.left_out, out.buffer());
    const std::size_t tables_start = out.buffer().size();
    const auto copy_section = [&](section kind) {
        if (!sections[kind].bytes.empty()) {
            put_section(out, kind, byte_buffer{sections[kind].bytes});
        }
    };
    copy_section(section::definitions);
    copy_section(section::root);
    copy_section(section::objects);
    write_section(out, section::wires, wires);
    if (writes_ids(image, options.ids)) {
        write_id_section(out, image.ids, image.text_order);
    }
    copy_section(section::assets);
    copy_section(section::ports);
    const std::uint64_t size = std::uint64_t{out.buffer().size()} + checksum_size;
    if (!is_allowed_size(size, options.limits.size)) {
        return too_large(size, options.limits.size);
    }
    if (!progress_listener{&options.progress}.tell({progress::stage::encoding, size, size})) {
        return cancellation();
    }
    seal_frame(out.buffer(), tables_start);
    return std::move(out.buffer());
}

result<byte_buffer> saved_file_of(const graph_image& image, const save_options& options) {
    instance_support* const support =
        image.schema.get()->has_instances ? instance_support::find() : nullptr;
    return support != nullptr ? support->save(image, options) : file_of(image, options);
}

} // namespace keel::inline KEEL_ABI::detail
