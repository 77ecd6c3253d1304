#pragma once

#include <keel/codec/decoder.hpp>

#include <keel/core/pages.hpp>
#include <keel/core/text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

decoder::decoder(const load_context& services, nesting limit) noexcept
    : codec_input(services, limit) {}
decoder::decoder(decoder&& other) noexcept = default;

decoder::~decoder() {
    clear();
}

void decoder::clear() noexcept {
    assets = {};
    owners.clear();
    array_numbers.clear();
    arrays.clear();
    // An atomic operation waits for its object to come into the cache, so ask for each one early.
    // The objects of a small load are there already.
    constexpr std::size_t ahead = 16;
    constexpr std::size_t most_cached = 512;
    for (std::size_t index = 0; index + most_cached < objects.size(); ++index) {
        if (const any_object* const later = objects[index + ahead].target.get()) {
            prefetch_line(&keel_state(*later).count);
        }
        objects[index].target = {};
    }
    objects.clear();
}

bool decoder::report() {
    if (revisits_ != 0) {
        return true;
    }
    const std::size_t step = progress_listener::interval;
    next_report_ = listener_ && remaining() > step ? remaining() - step : 0;
    const std::size_t total = body_.bytes.size();
    return listener_.tell({progress::stage::decoding, total - remaining(), total}) ||
           fail(errc::cancelled, cancellation().reason());
}

bool decoder::check_class(const entry& found, const type_info& expected, target_cache last) {
    if (found.class_index < classes.size() && classes[found.class_index].codec != nullptr) {
        saved_class& type = classes[found.class_index];
        if (!type.codec->type->is_a(expected)) {
            return fail_class(found, *type.codec->type, expected);
        }
        type.*last = &expected;
        return true;
    }
    if (found.target.get() == nullptr) {
        ++absent_targets;
        return true;
    }
    const type_info& type = *keel_state(*found.target.get()).type;
    return type.is_a(expected) || fail_class(found, type, expected);
}

bool decoder::make_ready(entry& found, const type_info& expected, target_cache last) {
    if (found.class_index >= classes.size() || classes[found.class_index].*last != &expected)
        [[unlikely]] {
        if (!check_class(found, expected, last)) {
            return false;
        }
        if (found.target.get() == nullptr && classes[found.class_index].codec == nullptr) {
            return true;
        }
    }
    return found.target.get() != nullptr || create(found);
}

bool decoder::get_ref(const type_info& expected, object_ptr& handle) {
    entry* found = nullptr;
    if (!get_entry(found, stage::owned)) {
        return false;
    }
    if (found == nullptr) {
        handle = {};
        return true;
    }
    if (handle.get() != nullptr && is_fresh) [[unlikely]] {
        children->offer(*found, *handle.get());
    }
    const bool is_first_mention = found->target.get() == nullptr;
    if (!make_ready(*found, expected, &saved_class::ref_target)) {
        return false;
    }
    owners.note(ownership::object(static_cast<std::size_t>(found - objects.data()) + 1));
    handle = counts.share(*found, is_first_mention);
    return true;
}

bool decoder::get_weak(const type_info& expected, weak_ptr& handle) {
    entry* found = nullptr;
    if (!get_entry(found, stage::unowned)) {
        return false;
    }
    if (found == nullptr) {
        ++absent_targets;
        return set_absent(handle);
    }
    if (!make_ready(*found, expected, &saved_class::weak_target)) {
        return false;
    }
    if (revisits_ != 0 && offset() <= body_.offset) [[unlikely]] {
        return fail_revisit();
    }
    if (found->target.get() == nullptr) [[unlikely]] {
        return set_absent(handle);
    }
    handle = counts.observe(*found->target.get());
    return true;
}

bool decoder::set_absent(weak_ptr& handle) {
    handle = make_absent_handle != nullptr ? make_absent_handle() : weak_ptr{};
    return true;
}

bool decoder::fail_revisit() {
    // The id may have been retired since, and given to another object.
    return fail(errc::unknown_name, "this array of weak handles came in an earlier message, in "
                                    "data that was not loaded");
}

const type_info* decoder::class_of_next_handle() const noexcept {
    const object_id id = remaining() < sizeof(object_id) ? 0 : load_number<object_id>(position());
    const std::size_t index =
        id != 0 && id <= objects.size() ? objects[id - 1].class_index : classes.size();
    return index < classes.size() && classes[index].codec != nullptr ? classes[index].codec->type
                                                                     : nullptr;
}

bool decoder::get_array(array_ptr& block, const type_identity& element, const plan* how,
                        elements_reader read_elements) {
    array_ptr made = std::move(block); // for `read_elements`
    const std::byte* const place = position();
    std::size_t mark = 0;
    if (!get_array_mark(mark)) {
        return false;
    }
    const std::size_t noted = owners.mark();
    if (mark == new_array_mark) {
        const std::byte* const start = position();
        if (!read_elements(*this, made, how)) {
            return false;
        }
        own_array(add_array({{made, &element}, since(start), how == nullptr}), noted);
        block = std::move(made);
    } else if (mark != empty_array_mark) {
        array_entry& earlier = arrays[mark - new_array_mark - 1];
        if (earlier.element == nullptr) {
            file_bytes later;
            if (!revisit(earlier, later) || !read_elements(*this, made, how)) {
                return false;
            }
            resume(later);
            earlier = {{std::move(made), &element}, earlier.source, how == nullptr};
            owners.close(ownership::array(mark - new_array_mark - 1), noted);
        } else if (*earlier.element != element) {
            return fail(errc::wrong_type,
                        {"this array is shared with a field that holds ", earlier.element->name,
                         ", not ", element.name},
                        place);
        }
        owners.note(ownership::array(mark - new_array_mark - 1));
        block = earlier.array;
    }
    return true;
}

bool decoder::copy_array(function_ref<bool(std::size_t count)> read) {
    std::size_t mark = 0;
    std::size_t count = 0;
    if (!get_array_mark(mark)) {
        return false;
    }
    if (mark == empty_array_mark) {
        return read(count);
    }
    if (const std::byte* const start = position(); mark == new_array_mark) {
        return get_count(count) && read(count) && (add_array({{}, since(start)}), true);
    }
    const array_entry& earlier = arrays[mark - new_array_mark - 1];
    if (earlier.source.bytes.empty()) {
        return fail(errc::wrong_type, "this array came earlier, for a field that is still a "
                                      "shared_array; make this one a shared_array too");
    }
    file_bytes later;
    return revisit(earlier, later) && get_count(count) && read(count) && (resume(later), true);
}

bool decoder::get_array_mark(std::size_t& mark) {
    return get_index(mark, new_array_mark + arrays.size() + 1) &&
           (mark != new_array_mark || spend(2 * sizeof(array_entry))) &&
           (mark <= new_array_mark || arrays[mark - new_array_mark - 1].is_in_use ||
            fail_damaged("it names an array that is not in the file"));
}

std::size_t decoder::add_array(array_entry read) {
    // A conversion makes new arrays beside those that it passes on, and never mentions them again.
    if (revisits_ != 0 || is_transfer) {
        return unnumbered;
    }
    if (array_numbers.next() == arrays.size()) {
        arrays.emplace_back();
    }
    const std::size_t number = array_numbers.take();
    arrays[number] = std::move(read);
    return number;
}

void decoder::own_array(std::size_t number, std::size_t noted) {
    if (number != unnumbered) {
        owners.close(ownership::array(number), noted);
        owners.note(ownership::array(number));
    }
}

bool decoder::revisit(const array_entry& earlier, file_bytes& later) {
    if (!work(earlier.source.bytes.size()) || !spend(earlier.source.bytes.size())) {
        return false;
    }
    later = look_at(earlier.source);
    ++revisits_;
    return true;
}

bool decoder::fail_service(const class_codec& codec) {
    return fail(errc::cannot_create, lacks_service(codec.form().name, codec.lacks(*context)),
                position() - sizeof(object_id));
}

bool decoder::fail_class(const entry& found, const type_info& type, const type_info& expected) {
    const std::string_view unknown =
        found.class_index < classes.size() ? classes[found.class_index].unknown_name : "";
    const std::byte* const place = position() - sizeof(object_id);
    if (!unknown.empty()) {
        return fail(errc::unregistered_class,
                    {"the class ", unknown,
                     " is not in the catalog and cannot be kept here, as no "
                     "ancestor that can be created is a ",
                     expected.name()},
                    place);
    }
    return fail(errc::wrong_type,
                {"the file holds a ", type.name(), " where the program wants a ", expected.name()},
                place);
}

} // namespace keel::inline KEEL_ABI::detail
