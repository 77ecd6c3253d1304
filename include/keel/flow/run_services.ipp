#pragma once

#include <keel/flow/run_services.hpp>

#include <keel/asset/cache.hpp>
#include <keel/asset/handle.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/exchange.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>
#include <keel/wire/feeds.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool run_services::write_refused(encoder& out, part from, const any_number& number,
                                 const shape& to) const {
    std::int64_t whole = 0;
    if (from.type->code != type_code::string || to.code != type_code::enumeration ||
        !number.convert_to(whole)) {
        return false;
    }
    out.put_signed_varint(whole);
    return true;
}

void run_services::adopt(flow::saved_value& kept, const any_object* holder) {
    value loaded = with_items_replaced(
        kept.get(), [this](const value& item) { return with_loaded_assets(item); });
    if (loaded.has_value()) {
        kept = std::move(loaded);
    }
    break_cycles(kept, holder);
}

value run_services::with_loaded_assets(const value& given) const {
    const part item = keel_view(given);
    if (item.type->actions->make == nullptr || !may_hold_assets(*item.type) ||
        context().find<asset_cache>() == nullptr) {
        return {};
    }
    // Writing the value lists its assets, and reading it back with the cache at hand loads them.
    transfer bytes;
    item.type->actions->write(bytes.out, item.address);
    for (const written_asset& each : bytes.out.assets()) {
        const auto* const handle = static_cast<const asset_handle*>(each.handle.get()->elements);
        if (!handle->is_resolved()) {
            const scope converting{this};
            result<held> made = bytes.make(*item.type);
            return made ? with_transients(item, std::move(*made)) : value{};
        }
    }
    return {};
}

result<void> replace_saved_value(flow::saved_value& kept, const value& given,
                                 const any_object& holder) {
    result<void> can_wait = check_can_wait(given);
    if (can_wait) {
        flow::saved_value next{given};
        if (conversion_services* const services = conversion_services::of(holder)) {
            static_cast<run_services*>(services)->break_cycles(next, &holder);
        }
        detail::swap_values(kept, next);
    }
    return can_wait;
}

} // namespace keel::inline KEEL_ABI::detail
