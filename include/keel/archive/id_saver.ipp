#pragma once

#include <keel/archive/id_saver.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/text.hpp>
#include <keel/format/sections.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// How strongly a graph belongs to one id space.
struct id_space_votes {
    /// The first id that was found in the space.
    const persistent_id_entry* first;
    bool has_same_root_type;
    /// How many objects have an id there: of those that the root value mentions, and of all.
    std::size_t at_root = 0;
    std::size_t in_all = 0;

    [[nodiscard]] bool beats(const id_space_votes& other) const noexcept {
        if ((at_root != 0) != (other.at_root != 0)) {
            return at_root != 0;
        }
        if (has_same_root_type != other.has_same_root_type) {
            return has_same_root_type;
        }
        return at_root != other.at_root ? at_root > other.at_root : in_all > other.in_all;
    }
};

/// `hash_name` of the number's decimal digits. It runs for each new id, so it avoids snprintf.
inline std::uint64_t hash_decimal(std::size_t number, std::uint64_t seed) noexcept {
    std::array<char, 20> digits{};
    std::size_t first = digits.size();
    do {
        digits[--first] = static_cast<char>('0' + (number % 10));
        number /= 10;
    } while (number != 0);
    return hash_name({&digits[first], digits.size() - first}, seed);
}

void id_saver::begin(ids wanted) {
    if (is_on_) {
        owned_.clear();
        named_.clear();
        taken_.clear();
        unattached_.clear();
    }
    is_allowed_ = wanted != ids::none;
    is_on_ = wanted == ids::all;
}

void id_saver::note_owned(std::size_t owner, std::size_t first, std::size_t end) {
    owned_.resize(end);
    owned_[owner] = {first, end};
}

bool id_saver::complete(std::span<const any_object* const> objects, std::string_view body,
                        class_namer class_name) {
    if (space_.get() == nullptr) {
        space_ = choose_space(objects);
    }
    const bool is_new_space = space_.get() == nullptr;
    if (is_new_space) {
        space_ = make_counted<id_space>();
        space_.get()->root_code = root_code_;
    }
    named_.reserve(objects.size());
    bool lacks_ids = false;
    bool has_other_spaces = false;
    for (const any_object* const each : objects) {
        const persistent_id_entry* const id = find_id(*each, space_.get());
        named_.push_back({each, id, named_.size()});
        lacks_ids = lacks_ids || id == nullptr;
        has_other_spaces = has_other_spaces || id != find_id(*each);
    }
    if (lacks_ids) {
        salt_ = hash_name(is_new_space ? std::string_view{} : body);
        generation_ = space_.get()->generation.fetch_add(1, std::memory_order_relaxed);
        name_the_rest(is_new_space, class_name);
    }
    // This is most of the time of a save whose objects have ids, so it is not `detail::sort`.
    std::sort(named_.begin(), named_.end(),
              [](const named_object& left, const named_object& right) {
                  return left.id->rank != right.id->rank ? left.id->rank < right.id->rank
                                                         : left.id->addition < right.id->addition;
              });
    return lacks_ids || has_other_spaces;
}

void id_saver::write(binary_writer& out) const {
    binary_writer listed;
    for (const named_object& each : named_) {
        listed.put_varint(each.place + 1);
        listed.put_string(each.id->text);
    }
    write_section(out, section::ids, listed);
}

counted_ptr<id_space> id_saver::choose_space(std::span<const any_object* const> objects) const {
    vector<id_space_votes> spaces;
    address_map numbers;
    for (std::size_t place = 0; place < objects.size(); ++place) {
        for (const persistent_id_entry* id = find_id(*objects[place]); id != nullptr;
             id = next_id(*id)) {
            std::uint32_t& number = numbers[id->space.get()];
            if (number == 0) {
                spaces.push_back({id, id->space.get()->root_code == root_code_});
                number = static_cast<std::uint32_t>(spaces.size());
            }
            spaces[number - 1].at_root += place < root_count_ ? 1U : 0U;
            ++spaces[number - 1].in_all;
        }
    }
    const id_space_votes* best = nullptr;
    for (const id_space_votes& each : spaces) {
        best = best == nullptr || each.beats(*best) ? &each : best;
    }
    return best == nullptr ? counted_ptr<id_space>{} : best->first->space;
}

void id_saver::name_the_rest(bool is_new_space, class_namer class_name) {
    /// An object on the path from the root, whose owned objects are being given ids.
    struct owner_state {
        /// What it owns that has not been looked at yet.
        range rest;
        const persistent_id_entry* id;
        /// How many ids it has had made, by class.
        box<name_table> counts = {};
    };
    taken_.reserve(named_.size());
    for (const named_object& each : named_) {
        if (each.id != nullptr) {
            taken_.insert({each.id->text, 0});
        }
    }
    owned_.resize(named_.size());
    vector<bool> is_seen(named_.size());
    std::uint32_t next_rank = 0;
    // A new object of the root value goes after the one that the root mentions before it. If there
    // is none, it goes last.
    std::uint32_t root_rank = ~std::uint32_t{0};
    vector<owner_state> owners;
    owners.push_back({{0, named_.size()}, nullptr});
    while (!owners.empty()) {
        owner_state& owner = owners.back();
        if (owner.rest.first == owner.rest.end) {
            owners.pop_back();
            continue;
        }
        named_object& next = named_[owner.rest.first++];
        if (std::exchange(is_seen[next.place], true)) {
            continue;
        }
        if (next.id == nullptr) {
            if (!owner.counts) {
                owner.counts = make_box<name_table>();
            }
            const std::string_view name = class_name(next.place);
            std::size_t& count = owner.counts->insert({name, 0}).first->second;
            box<persistent_id_entry> id = make_id(name, owner.id, count++);
            if (is_new_space) {
                id->rank = next_rank++;
            } else {
                id->rank = owner.id != nullptr ? owner.id->rank : root_rank;
                id->addition = space_.get()->additions.fetch_add(1, std::memory_order_relaxed) + 1;
            }
            next.id = id.get();
            if (side_block* const side = side_block_of(const_cast<any_object&>(*next.source))) {
                attach_id(*side, id.release());
            } else {
                unattached_.push_back(std::move(id));
            }
        }
        root_rank = owner.id == nullptr ? next.id->rank : root_rank;
        if (const range owned = owned_[next.place]; owned.first != owned.end) {
            owners.push_back({owned, next.id});
        }
    }
}

box<persistent_id_entry> id_saver::make_id(std::string_view class_name,
                                           const persistent_id_entry* owner, std::size_t position) {
    constexpr std::size_t longest = 32;
    box<persistent_id_entry> id = make_box<persistent_id_entry>();
    id->space = space_;
    std::string& text = id->text;
    for (const char letter : class_name.substr(0, longest)) {
        const bool is_plain = (letter >= 'a' && letter <= 'z') ||
                              (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
        text.push_back(is_plain ? letter : '_');
    }
    text.push_back('-');
    if (generation_ != 0) {
        append(text, generation_);
    }
    const std::size_t prefix_size = text.size();
    std::uint64_t hash = hash_name(
        class_name, hash_name(owner == nullptr ? std::string_view{} : owner->text, salt_));
    do {
        hash = hash_decimal(position, hash);
        text.erase(prefix_size);
        text += spell_hash(hash);
    } while (!taken_.insert({text, 0}).second);
    return id;
}

} // namespace keel::inline KEEL_ABI::detail
