#pragma once

#include <keel/archive/stored_copy.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/cast.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

stored_copy::stored_copy(const catalog& types, const copy_message& written, encoder& out)
    : types_(types), version_(keel_index(types).version()),
      object_classes_(vector_from<std::uint32_t>(written.classes)),
      assets_(vector_from<written_asset>(written.assets)), message_(written) {
    note_classes(out.objects());
    for (const any_object* const each : written.outside) {
        watched_.push_back(observe(const_cast<any_object*>(each)));
    }
    for (const known_array& each : written.arrays) {
        // An array that is not shared holds handles, which would keep the original alive.
        arrays_.push_back(each.element != nullptr || each.is_kept ? each : known_array{});
    }
    for (const added_alternative& each : written.added->all()) {
        added_.add({each.label, each.current});
        if (each.current != nullptr) {
            modules_.watch(*each.current->home);
        }
    }

    const std::span<const std::byte> wires = written.wires.bytes;
    static_cast<void>(bytes_.try_reserve(out.buffer().size() + wires.size()));
    bytes_.append(out.buffer().data(), out.buffer().size());
    bytes_.append(wires.data(), wires.size());
    for (file_bytes* const part : {&message_.body, &message_.schema, &message_.wires}) {
        part->bytes = {bytes_.data() + part->offset, part->bytes.size()};
    }
    message_.classes = slice_of(object_classes_);
    message_.outside = message_.outside.first(0);
    message_.watched = slice_of(watched_);
    message_.arrays = slice_of(arrays_);
    message_.assets = slice_of(assets_);
    message_.added = &added_;
    ids_.append(written.ids.data(), written.ids.size());
    message_.ids = span_of(ids_);
}

void stored_copy::note_classes(slice<const any_object* const> objects) {
    const auto note = [this](const class_info* info) {
        if (info != nullptr) {
            classes_.push_back({std::string{info->name()}, info});
            modules_.watch(*keel_codec(*info).form().home);
        }
    };
    constexpr std::size_t usual_count = 8;
    classes_.reserve(usual_count);
    vector<bool> is_noted(4 * usual_count);
    for (std::size_t place = 0; place < object_classes_.size(); ++place) {
        const std::size_t index = object_classes_[place];
        is_noted.resize(index < is_noted.size() ? is_noted.size() : index + 1);
        if (detail::exchange(is_noted[index], true)) {
            continue;
        }
        note(types_->find(type_of(*objects[place])));
        // If it stands in for a class that the catalog has by now, its copies are of that class.
        const kept_data* const kept = kept_of(*objects[place]);
        if (kept != nullptr && kept->layout.get() != nullptr) {
            note(types_->find_saved(kept->layout.get()->levels.back().name));
        }
    }
}

result<void> stored_copy::check_classes() const {
    for (const used_class& each : classes_) {
        if (types_->find(each.name) != each.info) {
            return make_error(errc::unregistered_class,
                              {"the prototype needs the class ", each.name,
                               ", which has left its catalog; make the prototype again"});
        }
    }
    if (modules_.has_unloaded()) {
        return make_error(errc::unregistered_class,
                          {"the prototype needs a plugin that has been unloaded; make the "
                           "prototype again"});
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
