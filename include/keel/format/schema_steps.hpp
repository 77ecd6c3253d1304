#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// Remembers what a `schema_writer` has answered in earlier files.
///
/// The schema of a file follows from a series of steps: write the root's type, define each class
/// when its first object is met, write the type of a wire's constant, and last write the
/// definitions. The answer to a step depends only on the steps before it. So the series that have
/// been seen form a tree, and a file that follows a known path needs no work on its schema.
class schema_steps {
public:
    /// One node of the tree.
    struct step {
        /// A class to define or a type to write. Null for the definitions.
        const shape* type = nullptr;
        /// The answer: the index of the class's definition, or what was written.
        std::uint32_t index = 0;
        std::size_t first_byte = 0;
        std::size_t byte_count = 0;
        /// Places in the list of steps. Zero is the root of the tree, and so also means none.
        std::size_t parent = 0;
        std::size_t first_child = 0;
        std::size_t sibling = 0;
    };

    /// Goes to the root of the tree, at the start of a file. Until then nothing is remembered.
    void restart() noexcept { current_ = done_ = 0; }

    /// Leaves the tree for the rest of the file.
    void leave() noexcept { current_ = done_ = outside; }

    [[nodiscard]] bool is_on_path() const noexcept { return current_ != outside; }

    /// Takes the next step if an earlier file took it here. Otherwise it gives null.
    const step* follow(const shape* type) noexcept {
        std::size_t next = current_ < steps_.size() ? steps_[current_].first_child : 0;
        while (next != 0 && steps_[next].type != type) {
            next = steps_[next].sibling;
        }
        if (next == 0) {
            return nullptr;
        }
        current_ = next;
        return &steps_[next];
    }

    [[nodiscard]] std::span<const std::byte> bytes_of(const step& taken) const noexcept {
        return {bytes_.data() + taken.first_byte, taken.byte_count};
    }

    /// The types of the steps that were followed and that the writer has not yet done, last first.
    [[nodiscard]] KEEL_COLD KEEL_API vector<const shape*> take_undone();

    /// Records a step that the writer has just done, and takes it.
    KEEL_COLD KEEL_API void add(const shape* type, std::uint32_t index,
                                std::span<const std::byte> bytes);

    /// An estimate of the memory that it takes, in bytes.
    [[nodiscard]] std::size_t size() const noexcept {
        return 2 * (bytes_.size() + (steps_.size() * sizeof(step)));
    }

private:
    static constexpr std::size_t outside = ~std::size_t{0};

    vector<step> steps_;
    /// The last step that this file has taken, and the last that the writer has really done.
    std::size_t current_ = outside;
    std::size_t done_ = outside;
    /// The bytes of all the answers.
    byte_buffer bytes_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/schema_steps.ipp>
#endif
