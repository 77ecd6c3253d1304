#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/class_codec.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/type_info.hpp>
#include <keel/object/weak.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// What codecs read from. It creates each object when a handle first mentions it, and owns them
/// all until it is destroyed.
class decoder : public binary_reader {
public:
    /// A class of the file, matched with the program's.
    struct saved_class {
        const class_codec* codec = nullptr;
        const plan* how = nullptr;
    };

    /// Only a `ref` moves an object on from `unowned`, and only then may its fields come. So every
    /// object hangs from the root, and no file can make a ring that nothing reaches.
    enum class stage : std::uint8_t { unowned, owned, filled };

    struct entry {
        object_ptr target;
        std::uint32_t class_index = 0;
        stage reached = stage::unowned;
    };

    decoder(std::span<const std::byte> bytes, const std::byte* origin, const load_context& services,
            std::size_t nesting_limit) noexcept
        : binary_reader(bytes, origin), context(services), depth(nesting_limit) {}

    KEEL_NOINLINE bool get_ref(const type_info& expected, object_ptr& handle) {
        entry* found = nullptr;
        if (!get_object(expected, found)) {
            return false;
        }
        if (found == nullptr) {
            handle = {};
            return true;
        }
        if (found->reached == stage::unowned) {
            found->reached = stage::owned;
        }
        if (owned_ids != nullptr) {
            owned_ids->push_back(static_cast<object_id>(found - objects.data() + 1));
        }
        handle = found->target;
        return true;
    }

    KEEL_NOINLINE bool get_weak(const type_info& expected, weak_ptr& handle) {
        entry* found = nullptr;
        if (!get_object(expected, found)) {
            return false;
        }
        absent_targets += found == nullptr ? 1U : 0U;
        handle = observe(found == nullptr ? nullptr : found->target.get());
        return true;
    }

    /// Takes the answer of a setter or a codec to the value read from `place`.
    bool accept(const outcome& answer, const std::byte* place) {
        return answer.has_value() || fail(answer.error().code(), answer.error().reason(), place);
    }

    /// How many of `count` elements to reserve room for. A file may overstate a count, so the room
    /// taken on trust is bounded by its size; past that, containers grow as they fill.
    [[nodiscard]] std::size_t affordable(std::size_t count, std::size_t element_size) noexcept {
        const std::uint64_t most = trust_ / element_size;
        count = count < most ? count : static_cast<std::size_t>(most);
        trust_ -= count * element_size;
        return count;
    }

    const load_context& context;
    nesting depth;
    /// Where objects' memory comes from, if there are very many.
    slabs* bulk = nullptr;
    std::vector<saved_class> classes;
    std::vector<entry> objects; // the first has id 1
    std::vector<known_array> arrays;
    /// How many weak handles have been read as empty.
    std::size_t absent_targets = 0;
    /// If set, gets the id in each `ref`.
    std::vector<object_id>* owned_ids = nullptr;

private:
    std::uint64_t trust_ = std::uint64_t{32} * remaining();

    bool get_object(const type_info& expected, entry*& found) {
        object_id id = 0;
        if (!get(id)) {
            return false;
        }
        if (id == 0) {
            return true;
        }
        if (id > objects.size()) {
            return fail_damaged("a handle names an object that is not in the file");
        }
        found = &objects[id - 1];
        if (found->target.get() != nullptr) {
            const type_info& type = *keel_state(*found->target.get()).type;
            return type.is_a(expected) || fail_class(type, expected);
        }
        const class_codec& codec = *classes[found->class_index].codec;
        return codec.type->is_a(expected) ? create(codec, *found)
                                          : fail_class(*codec.type, expected);
    }

    bool create(const class_codec& codec, entry& place) {
        if (const std::string_view missing = codec.lacks(context); !missing.empty()) {
            return fail(errc::cannot_create, lacks_service(codec.form().name, missing),
                        position() - sizeof(object_id));
        }
        place.target = codec.create(codec, context, bulk);
        return true;
    }

    KEEL_COLD bool fail_class(const type_info& found, const type_info& expected) {
        return fail(errc::wrong_type,
                    concatenate("the file holds a ", found.name(), " where the program wants a ",
                                expected.name()),
                    position() - sizeof(object_id));
    }
};

} // namespace keel::inline KEEL_ABI::detail
