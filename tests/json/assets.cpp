#include "support/assets.hpp"

#include <keel/json.hpp>
#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <map>
#include <string>
#include <vector>

namespace {

using keel::asset;
using keel::ref;
using support::Room;
using support::room_types;
using support::stocked;
using support::Texture;
using support::value_of;

TEST_CASE_METHOD(stocked, "in text an asset is its key, and json_form lets a cache load text") {
    const ref<Room> original = support::make_room("tex/brick", {"by hand", "binary", ""});
    const std::string text = value_of(keel::to_json(room_types(), original));
    CHECK(text.find(R"("skin": "tex/brick")") != std::string::npos);
    const auto copy = value_of(keel::from_json<ref<Room>>(room_types(), text));
    CHECK((copy->doors == original->doors && copy->skin.state() == keel::asset_state::unresolved));
    CHECK(value_of(keel::to_json(room_types(), copy)) == text);
    CHECK(value_of(keel::catalog_to_json(room_types())).find(R"({"asset": "Texture"})") !=
          std::string::npos);

    using swaps = std::map<asset<Texture>, asset<Texture>>;
    const swaps pairs{{asset<Texture>{"day"}, asset<Texture>{"night"}}};
    CHECK(value_of(keel::from_json<swaps>({}, value_of(keel::to_json({}, pairs)))) == pairs);

    files->put("tex/brick", "red");
    files->put("text", text);
    files->put("by hand", R"({"root": "r", "objects": [
        {"$id": "r", "$class": "Room", "skin": null, "doors": ["text", "wrong"]}]})");
    files->put("wrong", R"({"root": "r", "objects": [{"$id": "r", "$class": "Room", "skin": 1}]})");
    put_file("binary", support::make_room("tex/brick"));
    CHECK(room("text").failed());

    start({.text = keel::json_form});
    asset<Room> loaded = room("text");
    CHECK((loaded->skin->pixels == "red" && loaded->doors[1]->skin.get() == loaded->skin.get()));
    CHECK((loaded->doors[0]->skin == nullptr && loaded->doors[0]->doors[0].get() == loaded.get()));
    CHECK(loaded->doors[0]->doors[1].error().file() == "wrong");
    loaded.reset();
    cache->evict_unused();
    CHECK(seen().assets == 0);
}

TEST_CASE_METHOD(stocked, "a cache reloads a text in place") {
    start({.text = keel::json_form, .reload = keel::reload::in_place});
    const std::string head = R"({"root": "r", "objects": [
        {"$id": "r", "$class": "Room", "annex": "a"}, {"$id": "a", "$class": "Room")";
    files->put("brick", "red");
    files->put("hall", head + "}]}");
    const asset<Room> hall = room("hall");
    const ref<Room> annex = hall->annex;
    files->put("hall", head);
    CHECK(cache->reload("hall").error().code() == keel::errc::bad_text);
    files->put("hall", head + R"(, "skin": "brick"}]})");
    support::require_success(cache->reload("hall"));
    CHECK((hall->annex == annex && annex->skin->pixels == "red"));
}

} // namespace
