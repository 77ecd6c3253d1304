#include "support/assets.hpp"
#include "support/assertion.hpp"
#include "support/small_stack.hpp"

#include <keel/catalog.hpp>
#include <keel/prefab.hpp>
#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

namespace {

using keel::asset;
using keel::asset_state;
using keel::errc;
using keel::ref;
using support::bytes_of;
using support::make_room;
using support::Room;
using support::room_types;
using support::stocked;
using support::Texture;
using support::value_of;
using keys = std::vector<std::string>;

struct Incomplete;
static_assert(sizeof(asset<Incomplete>) == sizeof(void*));

class Lit : public keel::facet<Lit> {};
class Hall : public keel::object<Hall, Room, Lit> {};

struct Settings {
    int volume;
    asset<Texture> icon;
};

struct OldSettings {
    int volume;
    std::string icon;
};

struct Everywhere {
    std::optional<asset<Texture>> maybe;
    std::variant<int, asset<Texture>> either;
    std::set<asset<Texture>> ordered;
    std::unordered_set<asset<Texture>> unordered;
    std::map<asset<Texture>, asset<Texture>> pairs;
    std::unordered_map<int, asset<Texture>> numbered;
};
class Gallery : public keel::object<Gallery, Everywhere> {};

TEST_CASE("an asset is empty or unresolved until a cache is asked") {
    const asset<Texture> none;
    CHECK((none.state() == asset_state::empty && none.key().empty() && !none));
    CHECK((none.get() == nullptr && none.share() == nullptr && none == asset<Texture>{""}));
    CHECK(none.error().code() == errc::file_not_found);

    asset<Texture> named{"./tex\\brick"};
    CHECK((named.state() == asset_state::unresolved && named.key() == "tex/brick"));
    CHECK((!named.ready() && !named.pending() && !named.failed() && named.share() == nullptr));
    CHECK(named.error().message().find("no cache") != std::string::npos);
    named.reset();
    CHECK(named == nullptr);
}

TEST_CASE_METHOD(stocked, "assets compare and hash by key, resolved or not") {
    files->put("a", "pixels");
    asset<Texture> later{"a"};
    const asset<Texture> loaded = cache->get<Texture>("a");
    CHECK((later == loaded && loaded < asset<Texture>{"b"}));
    CHECK(std::hash<asset<Texture>>{}(later) == std::hash<asset<Texture>>{}(loaded));
    cache->resolve(later);
    CHECK(later.get() == loaded.get());
    CHECK(cache->get<const Texture>(".//a").get() == loaded.get());
    CHECK(cache->get<Texture>("").state() == asset_state::empty);
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE_METHOD(stocked, "using an asset that is not ready asserts, and says why") {
    CHECK(support::asserts("keel: this asset is not ready: gone",
                           [&] { static_cast<void>(cache->get<Texture>("gone")->pixels); }));
}
#endif

TEST_CASE_METHOD(stocked, "two levels that were packed and moved share one texture") {
    const std::string pixels = "the pixels of the wall";
    const keel::byte_buffer level = bytes_of(make_room("tex/wall"), room_types());
    const std::string name = "keel_assets_" + std::to_string(std::random_device{}());
    const std::filesystem::path built = std::filesystem::temp_directory_path() / name;
    const std::filesystem::path moved = built.string() + ".moved";
    keel::pack_builder out = value_of(keel::pack_builder::create(built));
    support::require_success(out.add("tex/wall", std::as_bytes(std::span{pixels})));
    support::require_success(out.add("north", level));
    support::require_success(out.add("south", level));
    support::require_success(out.finish());
    std::filesystem::rename(built, moved);
    cache->mount(value_of(keel::pack::open(moved)));

    const asset<Room> north = room("north");
    const asset<Room> south = room("south");
    CHECK((north->skin->pixels == pixels && north->saw_all_ready));
    CHECK(north->skin.get() == south->skin.get());
    const keel::byte_buffer saved = bytes_of(ref<Room>{north.get()}, room_types());
    CHECK(!support::mentions(saved, pixels));
    CHECK(value_of(keel::dependencies(saved)) == keys{"tex/wall"});
    cache.reset();
    std::filesystem::remove(moved);
}

TEST_CASE_METHOD(stocked, "a load resolves assets only through the cache in its context") {
    files->put("icon", "pixels");
    const Settings saved{3, asset<Texture>{"icon"}};
    CHECK(support::reloaded(saved).icon.state() == asset_state::unresolved);
    CHECK(files->reads("icon") == 0);
    CHECK(support::reloaded(saved, {}, {.context = *cache}).icon->pixels == "pixels");
    CHECK(support::reloaded(Settings{}, {}, {.context = *cache}).icon == nullptr);

    const keel::catalog types;
    keel::memory_pipe pipe;
    keel::writer out{types, pipe};
    keel::reader in{types, pipe, {.context = *cache}};
    for (int round = 0; round < 2; ++round) {
        support::require_success(out.write(saved));
        CHECK(value_of(in.read<Settings>()).icon.ready());
    }
}

TEST_CASE_METHOD(stocked, "a missing or damaged asset says why, and is saved with its key") {
    files->put("damaged", "not a keel file");
    const ref<Room> original = make_room("missing", {"damaged", "../outside"});
    put_file("room", original);
    const asset<Room> loaded = room("room");
    REQUIRE(loaded);
    CHECK((loaded->skin.failed() && loaded->skin.error().code() == errc::file_not_found));
    CHECK((loaded->doors[0].failed() && loaded->doors[0].error().file() == "damaged"));
    CHECK(loaded->doors[1].error().code() == errc::bad_path);
    CHECK(files->reads("../outside") == 0);
    CHECK(bytes_of(ref<Room>{loaded.get()}, room_types()) == bytes_of(original, room_types()));
}

TEST_CASE_METHOD(stocked, "all classes share one load of a file, which must hold the one wanted") {
    const keel::catalog types{keel::registry<Room, Hall>{}};
    files->put("hall", support::text_of(bytes_of(keel::make<Hall>(), types)));
    put_file("room", make_room(""));
    put_file("nothing", ref<Room>{});
    keel::asset_cache both{types};
    both.mount(files);

    const asset<Hall> hall = both.get<Hall>("hall");
    CHECK((hall.ready() && both.get<Room>("hall").get() == hall.get()));
    CHECK((both.get<Lit>("hall").ready() && both.get<keel::any_object>("hall").ready()));
    CHECK(files->reads("hall") == 1);

    const asset<Hall> wrong = both.get<Hall>("room");
    CHECK((wrong.failed() && !wrong && wrong.get() == nullptr && wrong.share() == nullptr));
    CHECK(wrong.error().code() == errc::wrong_type);
    CHECK((both.get<Lit>("room").failed() && both.get<Room>("room").ready()));
    CHECK(both.get<Room>("nothing").failed());
}

TEST_CASE_METHOD(stocked, "a file of any savable type is an asset, and other types need a loader") {
    files->put("icon", "pixels");
    put_file("settings", Settings{7, asset<Texture>{"icon"}});
    CHECK(cache->get<Settings>("settings")->icon->pixels == "pixels");
    CHECK(cache->get<std::string>("settings").failed());
    CHECK(cache->get<std::mutex>("settings").error().message().find("give the cache a loader") !=
          std::string::npos);
}

TEST_CASE_METHOD(stocked, "a clone shares the original's assets, wherever they lie") {
    const keel::catalog types{keel::registry<Gallery>{}};
    const auto load = [&](const std::string& key) {
        files->put(key, key);
        return cache->get<Texture>(key);
    };
    const ref<Gallery> original = keel::make<Gallery>();
    original->maybe = load("a");
    original->either = load("b");
    original->ordered = {load("d"), load("c")};
    original->unordered = {load("e"), load("f"), load("g")};
    original->pairs = {{load("h"), load("a")}};
    original->numbered = {{1, load("i")}, {2, cache->get<Texture>("missing")}, {3, nullptr}};

    const ref<Gallery> copy = value_of(keel::clone(types, original));
    CHECK(copy->maybe->get() == original->maybe->get());
    CHECK(std::get<1>(copy->either)->pixels == "b");
    CHECK((*copy->ordered.begin())->pixels == "c");
    CHECK(copy->unordered == original->unordered);
    for (const asset<Texture>& each : copy->unordered) {
        CHECK(each->pixels == each.key());
    }
    CHECK((copy->pairs.begin()->first.ready() && copy->pairs.begin()->second.ready()));
    CHECK((copy->numbered[1].ready() && copy->numbered[2].failed()));
    CHECK(seen().loads == 9);
    CHECK(value_of(keel::dependencies(bytes_of(copy, types))) ==
          keys{"a", "b", "c", "d", "e", "f", "g", "h", "i", "missing"});
}

TEST_CASE_METHOD(stocked, "an override that names an asset follows its redirect") {
    const keel::catalog types{keel::registry<Gallery>{}};
    const auto save_prefab = [&, prefab = keel::make<Gallery>()](const std::string& key) {
        prefab->ordered = {asset<Texture>{key}};
        prefab->pairs = {{asset<Texture>{key}, asset<Texture>{"first"}}};
        files->put("prefab", support::text_of(
                                 value_of(keel::to_bytes(types, prefab, {.ids = keel::ids::all}))));
    };
    save_prefab("old");
    keel::asset_cache before{types};
    before.mount(files);
    const ref<Gallery> instance = value_of(keel::instantiate<Gallery>(before, "prefab"));
    instance->ordered.clear();
    instance->pairs.begin()->second = asset<Texture>{"second"};

    save_prefab("new");
    keel::memory_folder patch;
    support::require_success(
        patch.write(keel::redirects_key, std::as_bytes(std::span{std::string_view{"old -> new"}})));
    keel::asset_cache after{types};
    after.mount(files);
    after.mount(std::move(patch));
    const ref<Gallery> loaded = support::reloaded(instance, types, {.context = after});
    CHECK((loaded->ordered.empty() && loaded->pairs.size() == 1));
    CHECK(loaded->pairs.at(asset<Texture>{"new"}).key() == "second");
}

TEST_CASE_METHOD(stocked, "prefabs count in the budget, and unused ones go when it is full") {
    files->put("prefab", support::text_of(value_of(keel::to_bytes(room_types(), make_room(""),
                                                                  {.ids = keel::ids::all}))));
    files->put("part", "100000");
    cache->set_budget(100'000);
    ref<Room> instance = value_of(keel::instantiate<Room>(*cache, "prefab"));
    static_cast<void>(part("part"));
    cache->update();
    CHECK(!cache->contains("part"));

    const auto reads_after_use = [&] {
        instance = nullptr;
        cache->update();
        instance = value_of(keel::instantiate<Room>(*cache, "prefab"));
        return files->reads("prefab");
    };
    CHECK(reads_after_use() == 1);
    const asset<support::Part> held = part("part");
    CHECK(reads_after_use() == 2);
}

TEST_CASE_METHOD(stocked, "a field may change from a string to an asset, and back") {
    files->put("icon", "pixels");
    const Settings now =
        value_of(support::load_as<Settings>(OldSettings{1, "icon"}, {}, {.context = *cache}));
    CHECK(now.icon->pixels == "pixels");
    CHECK(value_of(support::load_as<OldSettings>(now)).icon == "icon");
    CHECK(value_of(support::load_as<std::vector<asset<Texture>>>(keys{"a", ""}))[0].key() == "a");
}

TEST_CASE_METHOD(stocked, "in values and paths an asset is its key, and setting it loads") {
    files->put("brick", "red");
    files->put("stone", "grey");
    put_file("one", make_room("brick", {"two"}));
    put_file("two", make_room(""));
    put_file("three", make_room("stone"));
    const asset<Room> one = room("one");

    const keel::value skin = value_of(keel::get(room_types(), *one, "skin"));
    CHECK(value_of(skin.as<std::string>()) == "brick");
    CHECK(value_of(skin.as<asset<Texture>>()).get() == one->skin.get());
    CHECK(value_of(skin.as<asset<Room>>()).state() == asset_state::unresolved);
    CHECK(skin.text().find("brick") != std::string::npos);
    CHECK(skin == keel::value{asset<Texture>{"brick"}});
    CHECK(skin.type().name() == "asset<Texture>");

    support::require_success(keel::set(room_types(), *one, "skin", "stone"));
    CHECK(one->skin->pixels == "grey");
    support::require_success(keel::set(room_types(), *one, "doors[0]", "three"));
    CHECK(one->doors[0]->skin.get() == one->skin.get());
    support::require_success(keel::set(room_types(), *one, "skin", skin));
    CHECK(one->skin->pixels == "red");

    const ref<Room> plain = make_room("brick");
    support::require_success(keel::set(room_types(), *plain, "skin", "stone"));
    CHECK((plain->skin.key() == "stone" && plain->skin.state() == asset_state::unresolved));
}

TEST_CASE("dependencies lists each key once, and refuses a damaged file") {
    keel::byte_buffer file = bytes_of(make_room("b", {"c", "a", "", "c"}), room_types());
    CHECK(value_of(keel::dependencies(file)) == keys{"a", "b", "c"});
    CHECK(value_of(keel::dependencies(bytes_of(OldSettings{1, "text"}))).empty());
    file.data()[file.size() / 2] ^= std::byte{1};
    CHECK(!keel::dependencies(file));
    CHECK(!keel::dependencies({}));
}

TEST_CASE("a document edits keys, and a program without the class keeps them") {
    const ref<Room> original = make_room("old", {"door"});
    const keel::byte_buffer file = bytes_of(original, room_types());
    const keel::document opened = value_of(keel::document::from_bytes(file));
    CHECK(value_of(opened.to_bytes()) == file);
    CHECK(value_of(opened.root()["skin"].as<std::string>()) == "old");
    support::require_success(opened.root()["skin"].set("new"));
    support::require_success(opened.root()["doors"].append());
    CHECK(value_of(keel::dependencies(value_of(opened.to_bytes()))) == keys{"door", "new"});

    const keel::catalog none;
    const auto kept = value_of(
        keel::from_bytes<ref<keel::any_object>>(none, file, {.unknown = keel::unknown::keep}));
    const keel::byte_buffer again = bytes_of(value_of(keel::clone(none, kept)), none);
    CHECK(value_of(keel::dependencies(again)) == keys{"door", "old"});
}

/// Rooms a and b lead to each other, and a has a texture.
struct ring : stocked {
    ring() {
        files->put("skin", "pixels");
        const ref<Room> first = make_room("skin", {"b"});
        first->annex = make_room("", {"b"});
        put_file("a", first);
        put_file("b", make_room("", {"a"}));
    }
};

TEST_CASE_METHOD(ring, "a cycle loads once, and is evicted only when the program lets go") {
    asset<Room> a = room("a");
    CHECK(a->doors[0]->doors[0].get() == a.get());
    CHECK((a->saw_all_ready && !a->doors[0]->saw_all_ready));

    asset<Room> b = a->doors[0];
    a.reset();
    cache->evict_unused();
    CHECK((seen().evictions == 0 && b->doors[0]->skin.ready()));
    b.reset();
    CHECK(alive() == 3);
    cache->evict_unused();
    CHECK((alive() == 0 && seen().bytes == 0 && seen().assets == 0 && seen().loads == 3));
}

TEST_CASE_METHOD(ring, "a cycle that outlives its cache keeps its data, and is then freed") {
    asset<Room> a = room("a");
    cache.reset();
    CHECK(a->doors[0]->doors[0]->skin->pixels == "pixels");
    a.reset();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(ring, "a cycle that was dropped ends with its cache") {
    static_cast<void>(room("a"));
    cache.reset();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(ring, "a ref to a root keeps a cycle, until the update after it ends") {
    ref<Room> root{room("a").get()};
    cache->set_budget(0);
    CHECK((seen().evictions == 0 && root->doors[0]->doors[0].get() == root.get()));
    SECTION("in the cache") {
        root = nullptr;
        cache->update();
    }
    SECTION("or with the cache gone") {
        cache.reset();
        CHECK((root->doors[0].ready() && root->skin.ready()));
        root = nullptr;
    }
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(ring, "what an inner object of an evicted cycle needs is loaded again") {
    ref<Room> annex = room("a")->annex;
    cache->evict_unused();
    CHECK(annex->doors[0]->doors[0]->skin.ready());
    annex = nullptr;
    cache->evict_unused();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(ring, "what only hangs from a cycle stays while the budget allows") {
    static_cast<void>(room("a"));
    cache->set_budget(seen().bytes - 1);
    CHECK((alive() == 0 && cache->contains("skin")));
}

TEST_CASE_METHOD(ring, "a handle that is moved out of a cycle is the program's own") {
    asset<Room> a = room("a");
    const asset<Room> b = std::move(a->doors[0]);
    a.reset();
    cache->evict_unused();
    CHECK((seen().evictions == 0 && b->doors[0].ready()));
}

TEST_CASE_METHOD(ring, "a reload reaches round a cycle, which is still freed") {
    asset<Room> a = room("a");
    put_file("b", make_room("skin", {"a", "b"}));
    support::require_success(cache->reload("b"));
    support::require_success(cache->reload("a"));
    CHECK(a->doors[0]->skin.get() == a->skin.get());
    cache->update();
    CHECK((a->doors[0]->doors[0].get() == a.get() && alive() == 3));
    a.reset();
    cache->evict_unused();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(stocked, "a cycle that a recovered asset closes is freed") {
    files->put("a", "1 b");
    asset<support::Part> a = part("a");
    files->put("b", "1 a");
    support::require_success(cache->reload("b"));
    CHECK(a->needs[0]->needs[0].get() == a.get());
    a.reset();
    cache->evict_unused();
    CHECK(parts() == 0);
}

TEST_CASE_METHOD(stocked, "an asset may name itself") {
    put_file("self", make_room("", {"self", "self"}));
    asset<Room> self = room("self");
    CHECK((self->doors[1].get() == self.get() && files->reads("self") == 1));
    self.reset();
    cache->evict_unused();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(stocked, "a chain of 10,000 assets takes little stack") {
    constexpr int length = 10'000;
    // In its first half, each also needs the one before.
    const auto way_back = [](int index) {
        return index != 0 && index < length / 2 ? ' ' + std::to_string(index - 1) : "";
    };
    for (int index = 0; index < length; ++index) {
        files->put(std::to_string(index), "1 " + std::to_string(index + 1) + way_back(index));
    }
    files->put(std::to_string(length - 1), "1");
    // The loads of keel files take the most stack.
    for (int index = 0; index < 40; ++index) {
        put_file(std::to_string(index) + "r", make_room("", {std::to_string(index + 1) + "r"}));
    }
    int ready = 0;
    cache->set_budget(0);
    support::on_a_small_stack([&] {
        ready = room("0r") ? 0 : -1;
        const asset<support::Part> first = part("0");
        for (const support::Part* next = first.get(); next != nullptr && ready < length; ++ready) {
            next = next->needs.empty() ? nullptr : next->needs[0].get();
        }
    });
    CHECK(ready == length);
    CHECK((seen().loads == length + 40 && parts() == 0 && alive() == 0));
}

} // namespace
