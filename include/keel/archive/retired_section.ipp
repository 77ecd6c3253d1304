#pragma once

#include <keel/archive/retired_section.hpp>

#include <keel/codec/ownership.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// One pass over the section. If `listed` is not null, it only lists what is to be released.
inline bool pass_over_retired(const stream_tables& known, vector<ownership::node>* listed) {
    decoder& in = known.in;
    std::size_t count = 0;
    if (!in.get_count(count)) {
        return false;
    }
    for (object_id id = 0; count != 0; --count) {
        if (!known.objects.get_earlier(id)) {
            return false;
        }
        if (listed != nullptr) {
            listed->push_back(ownership::object(id));
        } else {
            known.wires.forget(in.objects[id - 1].target.get());
            known.objects.retire(id);
        }
    }
    for (std::size_t number = 0; in.remaining() != 0;) {
        if (!in.get_index(number, in.arrays.size()) ||
            !(in.arrays[number].is_in_use || in.fail_damaged("it retires an array twice"))) {
            return false;
        }
        if (listed != nullptr) {
            listed->push_back(ownership::array(number));
        } else {
            known.arrays.retire(number);
        }
    }
    return true;
}

bool read_retired_section(const stream_tables& known) {
    if (known.in.owners.is_on) {
        const file_bytes section = known.in.rest();
        vector<ownership::node> leaving;
        if (!pass_over_retired(known, &leaving)) {
            return false;
        }
        known.objects.keep_still_owned(leaving);
        known.in.look_at(section);
    }
    return pass_over_retired(known, nullptr);
}

} // namespace keel::inline KEEL_ABI::detail
