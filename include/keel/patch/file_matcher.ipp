#pragma once

#include <keel/patch/file_matcher.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/box.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_index.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Lists the objects that values of one image own, unless they have been matched.
class unmatched_lister final : value_visitor {
public:
    unmatched_lister(const graph_image& source, value_walker& walker)
        : image(source), partners(source.ids.size()), walker_(walker) {}

    /// The list is valid until the next call.
    const vector<object_id>& owned_by(const saved_type& type, std::string_view bytes) {
        found_.clear();
        walker_.pass(type, bytes, this);
        return found_;
    }

    const graph_image& image;
    /// For each object, its number in the other image, or zero.
    vector<object_id> partners;

private:
    bool meet_handle(const saved_type& type, std::string_view bytes) override {
        if (const object_id number = number_in(bytes);
            type.code == type_code::ref && image.has_record(number) && partners[number - 1] == 0) {
            found_.push_back(number);
        }
        return true;
    }

    bool meet_array(const saved_type& type, std::string_view mention) override {
        std::size_t size = 0;
        std::string_view elements = image.array_at(bytes_of(mention), size).elements;
        return detail::exchange(seen_arrays_[elements.data()], 1U) != 0 ||
               walker_.pass_array(type, elements, this);
    }

    value_walker& walker_;
    vector<object_id> found_;
    address_map seen_arrays_;
};

/// One call of `match_file`.
class file_matcher {
public:
    file_matcher(const graph_image& present, graph_image& loaded)
        : ids_(loaded.ids), living_(present, walker_), loaded_(loaded, walker_) {}

    result<void> run() {
        match_named();
        if (!has_unnamed_) {
            return {};
        }
        match_in_root();
        // An object gets its number when an owner first mentions it, so owners come first.
        for (object_id number = 1; number <= ids_.size(); ++number) {
            if (const object_id partner = loaded_.partners[number - 1];
                partner != 0 && partner != is_new) {
                match_in_fields(living_.image.fields_of(partner), living_.image.record_of(partner),
                                loaded_.image.fields_of(number), loaded_.image.record_of(number));
            }
        }
        return walker_.status;
    }

private:
    using field_list = vector<const saved_type*>;

    /// In place of a partner: the file names the object, and none that lives is the same.
    static constexpr object_id is_new = ~object_id{0};

    void match_named() {
        const id_list& living = living_.image.ids;
        // Objects mostly keep their order, so the one after the last match is tried first.
        std::size_t guess = 0;
        for (object_id number = 1; number <= ids_.size(); ++number) {
            const id_record& id = *ids_[number - 1];
            if (!is_filed(id)) {
                has_unnamed_ = true;
                continue;
            }
            const std::size_t place =
                guess < living.size() && is_same_id(*living[guess], id) ? guess : find_living(id);
            loaded_.partners[number - 1] = is_new;
            if (place == id_index::none) {
                continue;
            }
            guess = place + 1;
            if (!pair(static_cast<object_id>(place + 1), number)) {
                living_.partners[place] = is_new; // its id goes to an object of another class
            }
        }
    }

    std::size_t find_living(const id_record& id) {
        if (!by_text_) {
            const id_list& living = living_.image.ids;
            by_text_ = make_box<id_index>(living);
            for (std::size_t place = 0; place < living.size(); ++place) {
                static_cast<void>(by_text_->insert(place, hash_of(*living[place])));
            }
        }
        id_buffer room;
        return by_text_->find(text_of(id, room));
    }

    void match_in_root() {
        const saved_type& old_type = living_.image.schema.get()->root_type;
        const saved_type& new_type = loaded_.image.schema.get()->root_type;
        if (new_type.code != type_code::record) {
            match_in_value(old_type, living_.image.root(), new_type, loaded_.image.root());
            return;
        }
        const auto fields_of = [](const saved_type& record) {
            field_list fields;
            for (const saved_type& each : record.definition->fields) {
                fields.push_back(&each);
            }
            return fields;
        };
        match_in_fields(fields_of(old_type), living_.image.root(), fields_of(new_type),
                        loaded_.image.root());
    }

    /// Kept data may give the two sides different fields, so they go by name.
    void match_in_fields(const field_list& old_fields, std::string_view old_record,
                         const field_list& new_fields, std::string_view new_record) {
        const value_parts olds = walker_.split(old_fields, old_record);
        const value_parts news = walker_.split(new_fields, new_record);
        for (std::size_t index = 0; index < news.size() && walker_.status; ++index) {
            for (std::size_t step = 0; step < olds.size(); ++step) {
                if (const std::size_t other = (index + step) % olds.size();
                    old_fields[other]->name == new_fields[index]->name) {
                    match_in_value(*old_fields[other], olds[other], *new_fields[index],
                                   news[index]);
                    break;
                }
            }
        }
    }

    void match_in_value(const saved_type& old_type, std::string_view old_bytes,
                        const saved_type& new_type, std::string_view new_bytes) {
        const vector<object_id>& unnamed = loaded_.owned_by(new_type, new_bytes);
        if (unnamed.empty()) {
            return;
        }
        const vector<object_id>& candidates = living_.owned_by(old_type, old_bytes);
        std::size_t first = 0;
        for (const object_id number : unnamed) {
            for (std::size_t index = first;
                 index < candidates.size() && loaded_.partners[number - 1] == 0; ++index) {
                if (pair(candidates[index], number)) {
                    first = index + 1;
                }
            }
        }
    }

    /// Makes two objects partners, if the living one is free and they have the same class.
    bool pair(object_id living, object_id loaded) noexcept {
        if (living_.partners[living - 1] != 0 ||
            living_.image.class_of(living).name != loaded_.image.class_of(loaded).name) {
            return false;
        }
        living_.partners[living - 1] = loaded;
        loaded_.partners[loaded - 1] = living;
        ids_[loaded - 1] = living_.image.ids[living - 1];
        return true;
    }

    /// Those of the loaded image.
    id_list& ids_;
    value_walker walker_;
    unmatched_lister living_;
    unmatched_lister loaded_;
    /// Finds the living objects. It is made on first use.
    box<id_index> by_text_;
    bool has_unnamed_ = false;
};

result<void> match_file(const graph_image& present, graph_image& loaded) {
    return present.ids.empty() ? result<void>{} : file_matcher{present, loaded}.run();
}

} // namespace keel::inline KEEL_ABI::detail
