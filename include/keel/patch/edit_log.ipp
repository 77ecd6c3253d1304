#pragma once

#include <keel/patch/edit_log.hpp>

#include <keel/value/conversion_services.hpp>
#include <keel/value/transients.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

logged_value edit_log::add(function_ref<void(encoder&)> write_value) {
    const std::size_t start = values_.out.buffer().size();
    if (reader_) {
        return {};
    }
    write_value(values_.out);
    const bool has_failed = values_.out.failure.has_value();
    values_.out.failure.reset();
    return {start, has_failed ? 0 : values_.out.buffer().size() - start};
}

logged_value edit_log::add(const part& place) {
    return add([&](encoder& out) { place.type->actions->write(out, place.address); });
}

held edit_log::keep_transients(const part& place) {
    if (!has_transients(*place.type)) {
        return {};
    }
    transfer carrier;
    place.type->actions->write(carrier.out, place.address);
    result<held> copy = carrier.make(*place.type);
    if (!copy) {
        return {};
    }
    copy_transients(place, copy->view());
    return std::move(*copy);
}

result<void> edit_log::read(logged_value logged, const shape& type, held& made) {
    if (!reader_) {
        reader_ = make_box<decoder>(values_.reader(conversion_services::current_or(no_services_)));
    }
    reader_->begin({{values_.out.buffer().data() + logged.start, logged.size}, logged.start});
    return made.read(type, *reader_, nullptr) ? result<void>{} : reader_->failure();
}

} // namespace keel::inline KEEL_ABI::detail
