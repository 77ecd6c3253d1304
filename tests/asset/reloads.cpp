#include "support/assets.hpp"
#include "support/packs.hpp"

#include <keel/patch.hpp>
#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

namespace {

using keel::asset;
using keel::asset_job;
using keel::errc;
using support::require_success;
using shader = asset<std::string>;
using lines = std::vector<std::string>;

/// A shader's file is words. `+key` includes a file, `?key` does so if it is there, and `=key`
/// copies another shader.
struct shaders : support::stocked {
    shaders() { begin({}); }

    void begin(keel::cache_options options) {
        start(std::move(options));
        cache->add_loader<std::string>([](asset_job& job) { return expand(job, job.key()); });
        cache->reloaded.connect([this](std::string_view key) { log.emplace_back(key); });
    }

    static keel::result<std::string> expand(asset_job& job, std::string_view key) {
        const keel::result<keel::byte_buffer> bytes = job.read(key);
        if (!bytes) {
            return bytes.error();
        }
        std::istringstream words{std::string{support::text_of(*bytes)}};
        std::string text;
        for (std::string word; words >> word;) {
            keel::result<std::string> part = word;
            if (word[0] == '=') {
                const shader other = job.get<std::string>(word.substr(1));
                part = other ? keel::result<std::string>{*other} : other.error();
            } else if (word[0] == '+' || word[0] == '?') {
                part = expand(job, word.substr(1));
            }
            if (!part && word[0] != '?') {
                return part;
            }
            text += part.value_or("");
        }
        return text;
    }

    shader get(std::string_view key) { return cache->get<std::string>(key); }

    void change(const std::string& key, std::string_view text) {
        files->put(key, text);
        log.clear();
        require_success(cache->reload(key));
    }

    lines log;
};

TEST_CASE_METHOD(shaders, "a reload reaches each asset that read the file, however it was spelt") {
    files->put("water", "w +lib/light");
    files->put("sky", "s +lib\\..\\common");
    files->put("plain", "p");
    files->put("lib/light", "l +./common");
    files->put("common", "1");
    const std::vector all{get("water"), get("sky"), get("plain")};
    files->put("common", "2");
    require_success(cache->reload("any/../common"));
    CHECK((*all[0] == "wl2" && *all[1] == "s2" && log.size() == 2));
}

TEST_CASE_METHOD(shaders, "a file that was missing reaches those that asked for it") {
    files->put("needs", "n +late");
    files->put("may use", "m ?late");
    files->put("copies", "c =late");
    const std::vector all{get("needs"), get("may use"), get("copies")};
    CHECK((all[0].failed() && *all[1] == "m" && all[2].failed()));
    change("late", "1");
    CHECK((*all[0] == "n1" && *all[1] == "m1" && *all[2] == "c1"));
}

TEST_CASE_METHOD(shaders, "an asset follows what its last good load read, and later failed ones") {
    files->put("water", "+first");
    files->put("first", "1");
    const shader water = get("water");
    files->put("water", "+second");
    CHECK(support::refused(cache->reload("water"), errc::file_not_found, "second"));
    change("second", "2");
    CHECK(*water == "2");
    change("first", "3");
    CHECK(log.empty());
}

TEST_CASE_METHOD(shaders, "an asset that was made from another is reloaded after it, once") {
    SECTION("by update") {}
    SECTION("by an executor") {
        begin({.executor = [](const std::function<void()>& task) { task(); }});
    }
    files->put("top", "=base =middle +common");
    files->put("middle", "m =base");
    files->put("base", "b +common");
    files->put("common", "1");
    const shader top = get("top");
    change("common", "2");
    CHECK((*top == "b2mb22" && log == lines{"base", "middle", "top"}));

    files->put("common", "3");
    cache->request_reload("common");
    cache->wait();
    CHECK((*top == "b3mb33" && log.size() == 6));
}

TEST_CASE_METHOD(shaders, "a change passes through assets that have been evicted") {
    cache->set_budget(0);
    files->put("top", "=middle");
    files->put("middle", "=base");
    files->put("base", "+common");
    files->put("common", "1");
    const shader top = get("top");
    for (int index = 0; index < 50; ++index) { // so that the cache forgets what it can
        files->put(std::to_string(index), "+common");
        static_cast<void>(get(std::to_string(index)));
    }
    change("common", "2");
    CHECK((*top == "2" && log == lines{"top"}));
    change("base", "3");
    CHECK(*top == "3");
}

TEST_CASE_METHOD(shaders, "assets that were made from each other are reloaded once each") {
    files->put("a", "a");
    files->put("b", "=a");
    const std::vector both{get("a"), get("b")};
    change("a", "=b");
    change("b", "=a");
    CHECK(log.size() == 2);
}

TEST_CASE_METHOD(shaders, "old data lasts until the next update") {
    files->put("a", "1");
    const asset<support::Part> a = part("a");
    const support::Part* const first = a.get();
    change("a", "2");
    const support::Part* const second = a.get();
    change("a", "3");
    cache->evict_unused();
    CHECK((first->size == 1 && second->size == 2 && a->size == 3));
    cache->update();
    CHECK(parts() == 1);
}

#if !defined(_WIN32)
TEST_CASE_METHOD(shaders, "a reload of a file reaches the assets that read it through a link") {
    const support::pack_folder disk;
    support::pack_folder::write(disk.root / "real", "old");
    std::filesystem::create_symlink("real", disk.root / "alias");
    cache->mount(support::value_of(keel::folder::open(disk.root)));
    const shader alias = get("alias");
    support::pack_folder::write(disk.root / "real", "new");
    require_success(cache->reload("real"));
    CHECK(*alias == "new");
}
#endif

using keel::ref;
using support::make_room;
using support::Room;
using support::room_types;
using support::Texture;
using support::value_of;

/// A cache that reloads in place, and a room whose file an editor saves.
struct edited_room : shaders {
    edited_room() {
        begin({.executor = by_hand(), .reload = keel::reload::in_place});
        files->put("brick", "red");
        files->put("slate", "grey");
        drawn->annex = make_room("brick");
        write("hall", drawn);
        hall = room("hall");
    }

    void write(const std::string& key, const ref<Room>& root,
               keel::ids ids = keel::ids::all) const {
        files->put(key,
                   support::text_of(value_of(keel::to_bytes(room_types(), root, {.ids = ids}))));
    }

    keel::result<void> save_and_reload(keel::ids ids = keel::ids::all) {
        write("hall", drawn, ids);
        log.clear();
        return cache->reload("hall");
    }

    ref<Room> drawn = make_room("brick");
    asset<Room> hall;
};

TEST_CASE_METHOD(edited_room, "a reload in place keeps the objects inside an asset") {
    const Room* const root = hall.get();
    const keel::weak<Room> annex = hall->annex;
    const std::uint64_t bytes = seen().bytes;
    drawn->annex->skin = asset<Texture>{"slate"};
    drawn->annex->annex = make_room("slate");
    drawn->doors.resize(1000);
    require_success(save_and_reload());
    cache->update();
    CHECK((hall.get() == root && annex.lock() == hall->annex && log == lines{"hall"}));
    CHECK((hall->annex->skin->pixels == "grey" && hall->annex->annex->saw_all_ready));
    CHECK(seen().bytes > bytes + 1000);

    // The asset holds the texture, so a change to that does not reload the asset.
    change("slate", "black");
    CHECK((hall->annex->skin->pixels == "black" && log == lines{"slate"}));
}

TEST_CASE_METHOD(edited_room, "in the background, a reload in place waits for the update") {
    const Room* const root = hall.get();
    for (const std::string_view skin : {"none", "slate"}) {
        drawn->skin = asset<Texture>{skin};
        write("hall", drawn);
        cache->request_reload("hall");
        run_tasks();
    }
    CHECK(hall->skin.key() == "brick");
    cache->update();
    CHECK((hall.get() == root && hall->skin->pixels == "grey"));
}

TEST_CASE_METHOD(edited_room, "a reload in place that fails is reported, and changes nothing") {
    drawn->skin = asset<Texture>{"slate"};
    CHECK(support::refused(save_and_reload(keel::ids::none), errc::bad_value, "keel::ids::all"));
    files->put("hall", "half");
    CHECK(cache->reload("hall").error().file() == "hall");
    files->remove("hall");
    CHECK(support::refused(cache->reload("hall"), errc::file_not_found, "hall"));
    change("slate", "black");
    CHECK((hall.ready() && hall->skin.key() == "brick" && log == lines{"slate"}));
}

TEST_CASE_METHOD(edited_room, "a file with another root, or a failed asset, gets new data") {
    const std::shared_ptr<Room> old = hall.share();
    drawn = make_room("slate");
    require_success(save_and_reload());
    CHECK((hall->skin->pixels == "grey" && old->skin->pixels == "red" && log == lines{"hall"}));

    const asset<Room> late = room("late");
    write("late", drawn, keel::ids::none);
    require_success(cache->reload("late"));
    CHECK(late.ready());
}

TEST_CASE_METHOD(edited_room,
                 "a plain value is reloaded in place, and then what was made from it") {
    using numbers = std::vector<int>;
    cache->add_loader<int>([](asset_job& job) { return job.get<numbers>("list")->back(); });
    put_file("list", numbers{1, 2});
    const asset<numbers> list = cache->get<numbers>("list");
    const asset<int> last = cache->get<int>("last");
    const numbers* const before = list.get();
    put_file("list", numbers{1, 2, 3});
    require_success(cache->reload("list"));
    CHECK((list.get() == before && before->size() == 3 && *last == 3));
}

TEST_CASE_METHOD(edited_room, "a cycle of assets that a reload in place makes is evicted") {
    write("porch", make_room("brick", {"hall"}));
    for (const std::string_view door : {"porch", "hall", "", "", ""}) {
        drawn->doors.emplace(drawn->doors.begin(), door);
        require_success(save_and_reload());
    }
    CHECK(hall->doors.back()->doors[0].get() == hall.get());
    hall = {};
    cache->evict_unused();
    CHECK(seen().assets == 0);
}

TEST_CASE_METHOD(edited_room, "snapshots and patches hold keys, which the context's cache loads") {
    const keel::catalog& types = room_types();
    const keel::apply_options options{.context = *cache};
    const ref<Room> own = keel::make<Room>();
    own->skin = cache->get<Texture>("brick");
    const keel::snapshot before = value_of(keel::take_snapshot(types, own));
    own->skin = cache->get<Texture>("slate");
    own->doors = {hall};
    own->annex = make_room("slate");
    const keel::patch change = value_of(keel::diff(before, own));
    const auto has_changed = [&] {
        return own->skin.ready() && own->skin->pixels == "grey" && own->doors.at(0).ready() &&
               own->annex->skin.ready();
    };

    require_success(keel::restore(before, own, options));
    CHECK((own->skin.ready() && own->skin->pixels == "red" && own->doors.empty()));
    hall = {};
    cache->evict_unused();
    CHECK(seen().assets == 1); // neither the snapshot nor the patch holds one

    for (const keel::patch& each : {change, support::reloaded(change)}) {
        require_success(keel::apply(types, each, own, options));
        CHECK(has_changed());
        require_success(keel::apply(types, each.inverse(), own, options));
        CHECK((own->skin.ready() && own->skin->pixels == "red"));
    }
    const keel::byte_buffer saved = value_of(keel::to_bytes(types, before));
    CHECK(value_of(keel::dependencies(saved)) == lines{"brick"});

    // Without a cache in the context, a new handle has only its key.
    require_success(keel::apply(types, change, own));
    CHECK(own->doors.at(0).state() == keel::asset_state::unresolved);
}

} // namespace
