#include "support/castle.hpp"
#include "support/packs.hpp"

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <string>

namespace {

using namespace support;
using namespace support::castle;
using keel::errc;

const std::string list{keel::redirects_key};

/// A fixture: the cellar is in a folder, as "new.keel".
class renamed_cellar : public two_rooms, public pack_folder {
public:
    renamed_cellar() {
        write(root / "new.keel", text_of(bytes_of(cellar, types())));
        assets->place("cellar.keel", nullptr);
    }

    void mount() { assets->mount(value_of(keel::folder::open(root))); }
};

TEST_CASE_METHOD(pack_folder, "mounts follow redirects to their end") {
    keel::mounts all;
    all.mount(
        build({{"c", "C"},
               {list, "\xEF\xBB\xBF# note\r\n\r\nb -> c\r\n./a -> b \r\nx -> y\ny -> x\nw -> x\n"
                      "lost -> gone"}}));
    CHECK(text_at(all, "a") == "C");
    CHECK(text_at(all, "./b") == "C");
    CHECK(all.resolve("a") == "c");
    CHECK(all.resolve("other/../c") == "c");
    CHECK(refused(all.read("w"), errc::file_not_found, "\"w\""));
    CHECK(refused(all.read("x"), errc::file_not_found, "\"x\""));
    CHECK(
        refused(all.read("lost"), errc::file_not_found, R"("gone", to which "lost" was renamed)"));
}

TEST_CASE_METHOD(pack_folder, "the highest source with a file or a redirect for a key decides") {
    write(root / "base" / "a", "first");
    write(root / "patch" / "b", "second");
    write(root / "patch" / list, "a -> b\n");
    write(root / "back" / "a", "third");
    write(root / "back" / list, "b -> a\n");
    keel::mounts all;
    all.mount(value_of(keel::folder::open(root / "base")));
    all.mount(value_of(keel::folder::open(root / "patch")));
    CHECK(text_at(all, "a") == "second");
    const auto back = all.mount(value_of(keel::folder::open(root / "back")));
    CHECK(text_at(all, "a") == "third");
    CHECK(text_at(all, "b") == "third");
    all.unmount(back);
    CHECK(text_at(all, "a") == "second");

    write(root / "patch" / "a", "a new file");
    require_success(all.read_redirects());
    CHECK(text_at(all, "a") == "a new file");
}

TEST_CASE_METHOD(pack_folder, "a damaged list of redirects is named where a key is not found") {
    keel::mounts all;
    all.mount(build({{"b", "B"}, {list, "a -> b\n<<<<<<< HEAD\n"}}));
    CHECK(text_at(all, "b") == "B");
    CHECK(refused(all.read("a"), errc::file_not_found, "line 2 of keel-redirects.txt"));
    CHECK(refused(all.read_redirects(), errc::bad_text, "line 2"));
}

TEST_CASE_METHOD(renamed_cellar, "an old key and a new one are one asset and one reload") {
    write(root / list, "cellar.keel -> new.keel\n");
    mount();
    keel::asset<Thing> old = assets->request<Thing>("cellar.keel");
    assets->wait();
    CHECK(old.key() == "new.keel");
    CHECK(old.get() == assets->get<Thing>("new.keel").get());
    require_success(assets->reload("cellar.keel"));
    require_success(assets->reload("new.keel"));
    CHECK(assets->statistics().loads == 3);
    assets->pin(old);
    old.reset();
    CHECK(assets->contains("cellar.keel"));
    assets->unpin("cellar.keel");
    assets->update();
    assets->evict_unused();
    CHECK(!assets->contains("new.keel"));
}

TEST_CASE_METHOD(renamed_cellar, "an old key and a new one are one placed file") {
    lever().door = door_link();
    require_success(keel::wire(types(), lever(), "pulled", lever().door, "open"));
    store("hall.keel", hall);
    write(root / list, "cellar.keel -> new.keel\n");
    mount();
    for (const char* const key : {"new.keel", "cellar.keel"}) {
        cellar = enter(key);
        CHECK(lever().door.lock().get() == &door());
        CHECK(pull() == 1);
    }
    hall = enter("hall.keel");
    CHECK(pull() == 1);
    CHECK(lever().door == keel::link<Door>{*assets, "new.keel", door()});
    CHECK(!mentions(bytes_of(hall, types()), "cellar.keel"));
}

TEST_CASE_METHOD(renamed_cellar, "a file may be renamed while it is loaded") {
    mount();
    const keel::asset<Thing> held = assets->get<Thing>("new.keel");
    assets->place("new.keel", cellar);
    std::filesystem::remove(root / "new.keel");
    cellar->name = "changed";
    write(root / "newer.keel", text_of(bytes_of(cellar, types())));
    write(root / list, "new.keel -> newer.keel\n");
    require_success(assets->reload("newer.keel"));
    CHECK(held->name == "changed");
    CHECK(held.get() == assets->get<Thing>("newer.keel").get());
    CHECK(keel::link<Door>{*assets, "newer.keel", "door"}.lock().get() == &door());
}

} // namespace
