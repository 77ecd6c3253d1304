#pragma once

#include <keel/document/graph.hpp>

#include <keel/archive/file_loader.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/error.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/blank.hpp>
#include <keel/match/unknown.hpp>
#include <keel/match/unknown_object.hpp>
#include <keel/object/make.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

void keel_retain(document_graph& graph) noexcept {
    graph.owners.retain();
}

void keel_release(document_graph& graph) noexcept {
    if (graph.owners.release()) {
        delete &graph;
    }
}

document_graph::~document_graph() {
    for (const object_ptr& each : objects) {
        keel::discard_kept(*each.get());
    }
}

result<void> document_graph::load(std::span<const std::byte> bytes, const load_options& options) {
    const result<frame> message = open_frame(bytes, options.limits.size);
    if (!message) {
        return message.error();
    }
    return load(*message, options);
}

result<void> document_graph::load(const frame& message, const load_options& options) {
    const catalog no_classes;
    const load_options keeping{
        .unknown = unknown::keep, .limits = options.limits, .progress = options.progress};
    const root_target target{.kept = &root};
    const file_loader in{no_classes, keeping, message, target,
                         is_schema_fixed ? file_loader::kept_schema::is_only_read
                                         : file_loader::kept_schema::is_changed};
    result<void> loaded = in->read(message, target);
    if (loaded) {
        objects.reserve(in->objects().size());
        for (const decoder::entry& each : in->objects()) {
            objects.push_back(each.target);
        }
    }
    return loaded;
}

result<void> document_graph::add_object(std::string_view class_name) {
    if (first_of_class_.empty()) {
        name_table first;
        // Backwards, so that the first object of each class is the one that stays.
        for (std::size_t index = objects.size(); index-- > 0;) {
            first[kept_class_name(*objects[index].get())] = index;
        }
        first_of_class_.swap(first);
    }
    const auto found = first_of_class_.find(class_name);
    if (found == first_of_class_.end()) {
        return make_error(errc::unregistered_class, {"the document has no ", class_name});
    }
    const ref<unknown_object> made = make<unknown_object>();
    kept_data& kept = keep_for(*made);
    kept.layout = kept_of(*objects[found->second].get())->layout;
    std::uint64_t room = blank_room;
    for (const kept_class::field& field : kept.layout.get()->fields) {
        if (!make_blank(*field.saved, kept.values.emplace_back(), room)) {
            return make_error(errc::limit_exceeded, {"a blank object of this class is too large"});
        }
    }
    objects.emplace_back(made.get());
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
