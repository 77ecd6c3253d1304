#pragma once

#include <keel/patch/image_hasher.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/patch/wire_entry.hpp>

#include <atomic>

namespace keel::inline KEEL_ABI::detail {

template <class Pass>
std::uint64_t image_hasher::hash(std::string_view bytes, std::uint64_t seed, Pass pass) {
    const std::uint64_t outer_state = detail::exchange(state_, seed);
    const char* const outer_next = next_;
    next_ = bytes.data();
    pass(bytes);
    add(bytes.substr(0, 0), 0);
    next_ = outer_next;
    return mix_bits(detail::exchange(state_, outer_state));
}

bool image_hasher::add(std::string_view part, std::uint64_t meaning) noexcept {
    if (part.data() != next_) {
        state_ = hash_text({next_, static_cast<std::size_t>(part.data() - next_)}, state_);
    }
    state_ = (state_ ^ (state_ >> 32U) ^ meaning) * golden_ratio;
    next_ = part.data() + part.size();
    return true;
}

std::uint64_t image_hasher::of_value(const saved_type& type, std::string_view bytes) {
    return hash(bytes, 1, [&](std::string_view& rest) { walker_.pass(type, rest, this); });
}

std::uint64_t image_hasher::of_object(object_id number) {
    std::uint64_t sum =
        hash(image_.record_of(number), hash_text(image_.class_of(number).name, of_handle(number)),
             [&](std::string_view& rest) { walker_.pass(image_.fields_of(number), rest, this); });
    if (image_.wires.empty()) {
        return sum;
    }
    for (const graph_image::wire& each : image_.wires_of(number)) {
        const result<saved_wire> wire = parse_wire(*image_.schema.get(), each.head);
        if (wire && image_.id_of(each.target) != nullptr) {
            sum = hash_text(wire->sender.name, sum + wire->flags);
            sum = hash_text(wire->target.name, sum + of_handle(each.target));
            sum = hash(each.constants, sum,
                       [&](std::string_view& rest) { pass_constants(walker_, *wire, rest, this); });
        }
    }
    return sum;
}

std::uint64_t image_hasher::of_root() {
    return of_value(image_.schema.get()->root_type, image_.root());
}

std::uint64_t image_hasher::of_graph() {
    reserve_to_fill(ids_, image_.ids.size());
    for (std::size_t place = ids_.size(); place < image_.ids.size(); ++place) {
        if (place + places_ahead < image_.ids.size()) {
            prefetch_line(image_.ids[place + places_ahead]);
        }
        ids_.push_back(hash_of(*image_.ids[place]));
    }
    std::uint64_t sum = of_root();
    for (object_id number = 1; number <= image_.classes.size(); ++number) {
        sum += of_object(number);
    }
    return sum;
}

std::uint64_t image_hasher::of_handle(object_id number) {
    if (number - 1 < ids_.size()) {
        return ids_[number - 1];
    }
    const id_record* const id = image_.id_of(number);
    return id != nullptr ? hash_of(*id) : 0;
}

bool image_hasher::meet_handle(const saved_type&, std::string_view number) {
    return add(number, of_handle(number_in(number)));
}

bool image_hasher::meet_array(const saved_type& type, std::string_view mention) {
    std::size_t size = 0;
    const graph_image::array& found = image_.array_at(bytes_of(mention), size);
    const auto number = static_cast<std::size_t>(&found - image_.arrays.data());
    arrays.resize(image_.arrays.size());
    if (arrays[number] == 0) {
        const auto pass = [&](std::string_view& rest) { walker_.pass_array(type, rest, this); };
        const std::uint64_t made = hash(found.elements, 2, pass) | 1U;
        arrays[number] = made;
    }
    return add(mention, arrays[number]);
}

bool image_hasher::meet_choice(const saved_type& alternative, std::string_view index) {
    return add(index, hash_text(alternative.name));
}

vector<ranked_array> ranked_arrays(const graph_image& image, value_walker& walker) {
    image_hasher hashes{image, walker};
    hashes.of_graph();
    hashes.arrays.resize(image.arrays.size());
    number_table counts;
    vector<ranked_array> all;
    for (const std::uint64_t hash : hashes.arrays) {
        all.push_back({hash, ++counts[hash]});
    }
    return all;
}

result<std::uint64_t> fingerprint_of(const graph_image& image) {
    std::uint64_t known = image.fingerprint.load(std::memory_order_relaxed);
    if (known == 0) {
        value_walker walker;
        known = image_hasher{image, walker}.of_graph();
        if (!walker.status) {
            return walker.status.error();
        }
        image.fingerprint.store(known, std::memory_order_relaxed);
    }
    return known;
}

} // namespace keel::inline KEEL_ABI::detail
