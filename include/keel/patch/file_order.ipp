#pragma once

#include <keel/patch/file_order.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void follow_file(id_file& continued, const id_file& loaded, const id_list& listed,
                 const id_list& living) {
    vector<id_file::guest> guests;
    for (std::size_t place = 0; place < listed.size(); ++place) {
        const text_position position = *listed[place];
        if (file_of(*living[place]) == &continued) {
            static_cast<text_position&>(const_cast<id_record&>(*living[place])) = position;
        } else {
            guests.push_back({hash_of(*living[place]), position});
        }
    }
    text_origin origin = loaded.origin;
    const auto raise = [](std::uint32_t& number, std::uint32_t least) {
        number = number < least ? least : number;
    };
    const spin_lock::guard held{continued.lock};
    continued.guests.swap(guests);
    raise(continued.size, loaded.size);
    raise(continued.additions, loaded.additions);
    raise(continued.generation, loaded.generation);
    if (loaded.is_text) {
        detail::swap_values(continued.origin, origin);
    }
}

} // namespace keel::inline KEEL_ABI::detail
