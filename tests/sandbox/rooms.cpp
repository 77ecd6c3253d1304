#include "sandbox.hpp"

namespace {

using namespace sandbox_tests;

const char* const cellar = "cellar.json";

/// How many gems of the game, or else of the edited rooms, are as wide as this.
int gems_of_width(sandbox& box, float width) {
    int count = 0;
    for (const auto& room : {box.find<Room>("room"), box.find<Room>("cellar", cellar)}) {
        for (const keel::ref<Gem>& gem : all_of<Gem>(*room)) {
            count += gem->width == width ? 1 : 0;
        }
    }
    return count;
}

TEST_CASE_METHOD(sandbox, "a changed prefab reaches every instance in place, nested ones too") {
    work.play();
    visit({-8, 0});
    const keel::ref<Gem> taken = find<Gem>("gem 1");
    retype("\"width\": 0.7", "\"width\": 0.9", "prefabs/gem.json");
    retype("\"colour\": \"pink\"", "\"colour\": \"green\"", "prefabs/shrine.json");
    CHECK(says("Reloaded"));
    CHECK((taken->width == 0.9F && taken->is_taken));
    for (const bool is_playing : {true, false}) {
        INFO(is_playing);
        CHECK(gems_of_width(*this, 0.9F) == 6);
        CHECK(find<Gem>("north shrine/gem", cellar)->colour == Gem::Colour::green);
        CHECK(find<Gem>("south shrine/gem", cellar)->colour == Gem::Colour::blue);
        work.stop();
    }
    CHECK(work.is_saved());
    CHECK_FALSE(edited().edits.can_undo());
    CHECK(text() == file());

    type("prefabs/gem.json", "{");
    CHECK(work.is_status_an_error);
    CHECK(gems_of_width(*this, 0.9F) == 6);
}

TEST_CASE_METHOD(sandbox, "a placed prefab is saved as its key, and can be undone") {
    CHECK(work.prefabs() == std::vector<std::string>{"prefabs/gem.json", "prefabs/shrine.json"});
    work.current = &work.files.back();
    const std::string before = file(cellar);
    REQUIRE(work.place_prefab("prefabs/shrine.json"));
    work.save();
    CHECK(file(cellar).size() > before.size());
    CHECK(file(cellar).size() < before.size() + 200);
    CHECK(gems_of_width(*this, 0.7F) == 7);

    edited().edits.undo().value();
    CHECK_FALSE(work.place_prefab("prefabs/missing.json"));
    CHECK(work.is_status_an_error);
    work.save();
    CHECK(file(cellar) == before);
}

TEST_CASE_METHOD(sandbox, "a thing that is made a prefab keeps its place and its wires") {
    work.make_prefab(*find<Lever>("lever"));
    REQUIRE(says("Made prefabs/Lever.json"));
    const std::string prefab = file("prefabs/Lever.json");
    work.make_prefab(*work.place_prefab("prefabs/Lever.json"));
    CHECK(says("exists"));
    CHECK(file("prefabs/Lever.json") == prefab);
    work.save();
    retype("\"width\": 1.0", "\"width\": 1.5", "prefabs/Lever.json");
    CHECK(find<Lever>("lever")->width == 1.5F);

    work.play();
    CHECK(find<Lever>("lever")->width == 1.5F);
    visit({-8, -4});
    use();
    CHECK(find<Door>("hall door")->is_open);
}

TEST_CASE_METHOD(sandbox, "any thing can be made a prefab, played as one, and taken back") {
    const std::string before = file();
    for (const char* const id : {"player", "guard", "start", "gate", "stairs", "gems", "shrine"}) {
        INFO(id);
        work.make_prefab(*find<Thing>(id));
        CHECK(says("Made"));
        work.save();
        work.play();
        visit({3, -3.5F}); // into the guard's arms
        CHECK(length(hero()->offset_to(*find<Plate>("start"))) < 0.01F);
        take_stairs();
        visit({0, 2.5F});
        visit({5, 0});
        use();
        CHECK((find<Door>("gate")->is_open && find<keel::flow::counter>("count gems")->count == 1));
        work.stop();
        edited().edits.undo().value();
        work.save();
        CHECK(file() == before);
    }
}

TEST_CASE_METHOD(sandbox, "the cellar's lever opens the gate of the game, and not the editor's") {
    const keel::ref<Door> edited_gate = find<Door>("gate");
    work.play();
    take_stairs();
    CHECK(work.shown_room().name == "Cellar");
    visit({5, 0});
    use();
    CHECK(find<Door>("gate")->is_open);
    CHECK_FALSE(edited_gate->is_open);

    work.stop();
    find<Lever>("lever", cellar)->pull();
    CHECK(edited_gate->is_open);
}

TEST_CASE_METHOD(sandbox, "stairs that lead nowhere say so") {
    find<Stairs>("stairs")->leads_to = keel::link<Thing>{work.assets, cellar, "ladder"};
    work.play();
    take_stairs();
    CHECK((work.is_status_an_error && says("ladder")));
    CHECK(work.shown_room().name == "Room");
}

TEST_CASE_METHOD(sandbox, "both rooms are edited, played before they are saved, and saved") {
    find<Door>("gate")->speed = 9;
    edited().edits.commit("Faster").value();
    find<Lever>("lever", cellar)->name = "Winch";
    work.files.back().edits.commit("Rename").value();
    work.play();
    CHECK(find<Door>("gate")->speed == 9);
    CHECK_FALSE(work.is_saved());

    work.stop();
    work.save();
    CHECK(work.is_saved());
    CHECK(support::contains(file(), "\"speed\": 9.0"));
    CHECK(support::contains(file(cellar), "Winch"));
}

TEST_CASE_METHOD(sandbox, "both rooms can be reloaded while the player is in the second") {
    work.play();
    take_stairs();
    const keel::ref<Player> player = hero();
    retype("\"speed\": 5.0", "\"speed\": 6.0");
    retype("\"Lever\",\n      \"position\"", "\"Winch\",\n      \"position\"", cellar);
    CHECK(says("Reloaded"));
    CHECK((hero() == player && player->speed == 6 && work.shown_room().name == "Cellar"));
    CHECK(all_of<Player>(*find<Room>("room")).empty());
    CHECK(find<Lever>("lever", cellar)->name == "Winch");
    visit({0, 2.5F});
    CHECK(find<keel::flow::counter>("count gems")->count == 1);
}

TEST_CASE_METHOD(sandbox, "an old save keeps what the player did, and gains the designers' edits") {
    work.play();
    for (const Vec2 place :
         {Vec2{-8, 0}, Vec2{0, 5}, Vec2{2, 0}, Vec2{8.5F, -4.5F}, Vec2{-3.5F, -5}}) {
        visit(place);
    }
    take_stairs();
    visit({0, 2.5F});
    visit({5, 0});
    use();
    work.save_game();
    REQUIRE(says("Saved the game"));
    const std::string saved = pack_folder::contents_of(saves.root / "save.json");
    CHECK(support::contains(saved, R"("$prefab": "cellar.json")"));
    CHECK_FALSE(support::contains(saved, "Wall"));
    work.stop();

    retype("\"speed\": 2.5", "\"speed\": 1.5");
    retype("\"speed\": 5.0", "\"speed\": 6.0");
    retype("\"width\": 0.7", "\"width\": 0.9", "prefabs/gem.json");
    work.current = &work.files.back();
    work.place_prefab("prefabs/gem.json")->position = {3, 3};
    work.save();

    Workspace later{folder.root, saves.root / "save.json"};
    later.open().value();
    later.load_game();
    REQUIRE(later.status == "Loaded the game");
    CHECK(all_of<Gem>(later.shown_room()).size() == 3);

    work.load_game();
    CHECK((work.shown_room().name == "Cellar" && hero()->gems == 5 && hero()->speed == 6));
    CHECK(find<Gem>("south shrine/gem", cellar)->is_taken);
    CHECK(find<Guard>("guard")->speed == 1.5F);
    CHECK(gems_of_width(*this, 0.9F) == 7);
    CHECK((find<Door>("gate")->is_open && find<Door>("vault door")->is_open));

    visit({3, 3}); // the new gem is the sixth
    take_stairs();
    visit({-8, 4});
    wait(3.1F);
    CHECK_FALSE(find<Door>("vault door")->is_open); // its timer was saved
    visit({4.4F, 3});
    CHECK(walk(8, 3));
    CHECK(message() == "You have escaped with the gems!");
    CHECK_FALSE(work.is_status_an_error);
}

TEST_CASE_METHOD(sandbox, "an old save loads whichever thing the designers have deleted") {
    work.play();
    visit({-8, 0});
    visit({-3.5F, -5});
    take_stairs();
    visit({5, 0});
    use();
    work.save_game();
    for (const char* const id : {"gem 1", "gems", "gate", "plate", "start", "stairs", "player"}) {
        INFO(id);
        work.stop();
        edited().room->remove(*find<Thing>(id));
        edited().edits.commit("Delete").value();
        work.load_game();
        REQUIRE(says("Loaded the game"));
        wait(0.1F);
        CHECK(find<Lever>("lever", cellar)->is_on);
        edited().edits.undo().value();
    }
}

TEST_CASE_METHOD(sandbox, "a save that is missing or damaged leaves the game as it is") {
    work.play();
    const keel::ref<Player> player = hero();
    work.load_game();
    CHECK(work.is_status_an_error);
    pack_folder::write(saves.root / "save.json", "{");
    work.load_game();
    CHECK(work.is_status_an_error);
    take_stairs();
    CHECK((hero() == player && work.shown_room().name == "Cellar"));
}

} // namespace
