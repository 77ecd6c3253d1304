#pragma once

#include <keel/archive/stored_copy.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/cast.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

stored_copy::stored_copy(const catalog& types, const copy_message& written, encoder& out)
    : types_(types), version_(keel_index(types).version()), bytes_(out.buffer()),
      assets_(written.assets.begin(), written.assets.end()), message_(written) {
    note_classes(out.objects().first(out.objects().size() - written.outside.size()));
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

    for (file_bytes* const part :
         {&message_.body, &message_.schema, &message_.objects, &message_.wires}) {
        part->bytes = {bytes_.data() + part->offset, part->bytes.size()};
    }
    message_.outside = message_.outside.first(0);
    message_.watched = span_of(watched_);
    message_.arrays = span_of(arrays_);
    message_.assets = span_of(assets_);
    message_.added = &added_;
}

void stored_copy::note_classes(std::span<const any_object* const> copied) {
    const auto note = [this](const class_info* info) {
        if (info != nullptr) {
            classes_.push_back({std::string{info->name()}, info});
            modules_.watch(*keel_codec(*info).form().home);
        }
    };
    address_map seen;
    for (const any_object* const each : copied) {
        const type_info& type = type_of(*each);
        if (std::exchange(seen[&type], 1U) == 0) {
            note(types_->find(type));
        }
        // If it stands in for a class that the catalog has by now, its copies are of that class.
        const kept_data* const kept = kept_of(*each);
        const kept_class* const layout = kept != nullptr ? kept->layout.get() : nullptr;
        if (layout != nullptr && std::exchange(seen[layout], 1U) == 0) {
            note(types_->find_saved(layout->levels.back().name));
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
