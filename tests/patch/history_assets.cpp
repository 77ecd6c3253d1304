#include "support/assets.hpp"

#include <keel/patch.hpp>
#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

// A history of objects that have asset handles, or that are an asset.

namespace {

using namespace support;

struct decorated : stocked {
    decorated() {
        start({.reload = keel::reload::in_place});
        files->put("brick", "red");
        files->put("slate", "grey");
        put_file("hall", make_room("brick"));
        own->skin = texture("brick");
    }

    keel::asset<Texture> texture(const char* key) { return cache->get<Texture>(key); }

    keel::ref<Room> own = keel::make<Room>();
};

} // namespace

TEST_CASE_METHOD(decorated, "An undo loads the assets that it brings back, and a step holds none") {
    keel::history edits{room_types(), own, {.context = *cache}};
    own->skin = texture("slate");
    own->doors = {room("hall")};
    own->annex = make_room("slate");
    require_success(edits.commit("Decorate", own));
    require_success(edits.undo());
    CHECK((own->skin->pixels == "red" && own->doors.empty()));
    cache->evict_unused();
    CHECK(seen().assets == 1);

    require_success(edits.redo());
    CHECK((own->skin->pixels == "grey" && own->doors.at(0).ready()));
    CHECK((own->annex->skin.ready() && own->annex->saw_all_ready));
}

TEST_CASE_METHOD(decorated, "Loading or reloading an asset makes no step") {
    own->doors.emplace_back("hall");
    keel::history edits{room_types(), own, {.context = *cache}};
    own->doors[0] = room("hall");
    files->put("brick", "pink");
    require_success(cache->reload("brick"));
    require_success(edits.commit("Nothing"));
    CHECK((edits.size() == 0 && own->skin->pixels == "pink"));
}

TEST_CASE_METHOD(decorated, "An undo brings back the key of an asset whose file is gone") {
    keel::history edits{room_types(), own, {.context = *cache}};
    own->skin = texture("slate");
    require_success(edits.commit("Paint", own));
    cache->evict_unused();
    files->remove("brick");
    require_success(edits.undo());
    CHECK((own->skin.failed() && own->skin.key() == "brick"));
    require_success(edits.redo());
    CHECK(own->skin->pixels == "grey");
}

TEST_CASE_METHOD(decorated, "Without a cache, an undo leaves loaded the assets that stay") {
    own->doors = {room("hall")};
    keel::history edits{room_types(), own};
    own->doors.insert(own->doors.begin(), 20, keel::asset<Room>{"porch"});
    require_success(edits.commit("Doors", own));
    require_success(edits.undo());
    CHECK((own->skin.ready() && own->doors.at(0).ready()));
    require_success(edits.redo());
    CHECK(own->doors.at(0).state() == keel::asset_state::unresolved);
    CHECK(own->doors.at(20).ready());
}

TEST_CASE_METHOD(decorated, "A reload in place of the asset that is being edited can be undone") {
    const auto write = [&] {
        files->put("own",
                   text_of(value_of(keel::to_bytes(room_types(), own, {.ids = keel::ids::all}))));
    };
    own->annex = make_room("brick");
    write();
    const keel::asset<Room> loaded = room("own");
    const keel::ref<Room> annex = loaded->annex;
    keel::history edits{room_types(), annex, {.context = *cache}};
    own->annex->skin = texture("slate");
    own->annex->doors.emplace_back("hall");
    write();
    require_success(cache->reload("own"));
    require_success(edits.commit("Reload"));
    CHECK((annex->skin->pixels == "grey" && annex->doors.at(0).ready()));
    require_success(edits.undo());
    CHECK((loaded->annex->skin->pixels == "red" && annex->doors.empty()));
    require_success(edits.redo());
    CHECK(annex->doors.at(0).ready());
}
