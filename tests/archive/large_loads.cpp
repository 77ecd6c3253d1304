#include "support/no_leaks.hpp"

#include <keel/stream.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <new>
#include <random>
#include <vector>

namespace {

struct alignas(64) CellData {
    std::size_t number;
};

class Cell : public keel::object<Cell, CellData> {};

using cells = std::vector<keel::ref<Cell>>;

// Enough for several slabs.
constexpr std::size_t cell_count = 60'000;

const keel::catalog types{keel::registry<Cell>{}};

keel::byte_buffer save_cells() {
    cells all;
    for (std::size_t number = 0; number < cell_count; ++number) {
        all.emplace_back(keel::make<Cell>())->number = number;
    }
    return keel::to_bytes(types, all).value();
}

class Paint : public keel::object<Paint> {};

struct Tile : keel::object<Tile> {
    keel::ref<Paint> paint;
    keel::weak<Tile> parent;
    std::vector<keel::ref<Tile>> tiles;
    int number = 0;

    /// The setter of the tile with this number refuses it.
    static inline int refused = -1;

    [[nodiscard]] int get_number() const { return number; }

    keel::result<void> set_number(int value) {
        if (value == refused) {
            return keel::error{keel::errc::wrong_type, "refused"};
        }
        number = value;
        return {};
    }

    friend constexpr auto describe(keel::tag<Tile>) {
        return keel::members(keel::member<&Tile::paint>(), keel::member<&Tile::parent>(),
                             keel::member<&Tile::tiles>(),
                             keel::property<&Tile::get_number, &Tile::set_number>("number"),
                             keel::rest_transient);
    }
};

const keel::catalog tile_types{keel::registry<Tile, Paint>{}};

/// A tree in which tiles have from one to hundreds of siblings, and paints as many owners. The
/// result lists the tiles by their numbers.
std::vector<keel::ref<Tile>> make_tiles(std::size_t count) {
    std::minstd_rand random{7};
    const auto skewed = [&](std::size_t bound) { return random() % (1 + (random() % bound)) / 4; };
    std::vector<keel::ref<Paint>> paints(count / 4);
    for (keel::ref<Paint>& each : paints) {
        each = keel::make<Paint>();
    }
    std::vector<keel::ref<Tile>> all{keel::make<Tile>()};
    while (all.size() < count) {
        const keel::ref<Tile> parent = all[random() % 2 == 0 ? 0 : skewed(all.size())];
        const keel::ref<Tile> made = parent->tiles.emplace_back(keel::make<Tile>());
        made->number = static_cast<int>(all.size());
        made->parent = parent;
        made->paint = paints[random() % 3 == 0 ? 0 : skewed(paints.size())];
        all.push_back(made);
    }
    return all;
}

std::size_t weak_count(const Tile& target) {
    const keel::detail::side_block* const side = keel::detail::existing_side_block(target);
    return side == nullptr ? 0 : keel_owners(*side) - 1;
}

} // namespace

TEST_CASE_METHOD(support::no_leaks, "objects of a large load outlive their neighbours") {
    cells all = keel::from_bytes<cells>(types, save_cells()).value();
    CHECK(alive() == cell_count);

    constexpr std::size_t stride = 7'001;
    cells kept;
    for (std::size_t index = 0; index < cell_count; index += stride) {
        kept.push_back(all[index]);
    }
    const keel::weak<Cell> dropped = all[1];
    all.clear();

    CHECK(alive() == kept.size());
    CHECK(dropped.expired());
    for (std::size_t index = 0; index < kept.size(); ++index) {
        CHECK(kept[index]->number == index * stride);
        CHECK(reinterpret_cast<std::uintptr_t>(kept[index].get()) % alignof(Cell) == 0);
    }
}

TEST_CASE_METHOD(support::no_leaks, "a large load takes all its objects from a chosen allocator") {
    const keel::byte_buffer bytes = save_cells();
    static std::size_t allocations = 0;
    REQUIRE(keel::set_object_allocator({
        .allocate =
            [](std::size_t size, std::size_t alignment) {
                ++allocations;
                return ::operator new(size, std::align_val_t{alignment});
            },
        .deallocate =
            [](void* memory, std::size_t, std::size_t alignment) {
                ::operator delete(memory, std::align_val_t{alignment});
            },
    }));
    CHECK(keel::from_bytes<cells>(types, bytes).value().size() == cell_count);
    CHECK(allocations == cell_count);
    REQUIRE(keel::set_object_allocator({}));
}

TEST_CASE_METHOD(support::no_leaks, "objects with many handles keep their sharing and counts") {
    const auto saved = make_tiles(12'000);
    const auto root = keel::from_bytes<keel::ref<Tile>>(
                          tile_types, keel::to_bytes(tile_types, saved.front()).value())
                          .value();
    std::map<const Paint*, const Paint*> copies;
    std::size_t wrong = 0;
    std::vector<const Tile*> loaded{root.get()};
    for (std::size_t next = 0; next < loaded.size(); ++next) {
        const Tile& tile = *loaded[next];
        const Tile& original = *saved.at(static_cast<std::size_t>(tile.number));
        const Paint* const first =
            copies.try_emplace(original.paint.get(), tile.paint.get()).first->second;
        wrong += tile.paint.get() != first ||
                 tile.paint.use_count() != original.paint.use_count() ||
                 weak_count(tile) != original.tiles.size();
        for (const keel::ref<Tile>& child : tile.tiles) {
            wrong += child.use_count() != 1 || child->parent.lock() != &tile;
            loaded.push_back(child.get());
        }
    }
    CHECK(loaded.size() == saved.size());
    CHECK(wrong == 0);
}

TEST_CASE_METHOD(support::no_leaks, "a failed load frees the objects that had many handles") {
    const keel::byte_buffer bytes = keel::to_bytes(tile_types, make_tiles(1'000).front()).value();
    Tile::refused = 500;
    CHECK_FALSE(keel::from_bytes<keel::ref<Tile>>(tile_types, bytes));
    Tile::refused = -1;
    CHECK(alive() == 0);
}
