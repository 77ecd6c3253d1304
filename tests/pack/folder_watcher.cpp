#include "support/packs.hpp"

#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#if defined(__linux__)
#include <sys/resource.h>
#endif

namespace {

namespace fs = std::filesystem;
using support::pack_folder;
using keys = std::vector<std::string>;

TEST_CASE("a watcher reports each written, added and removed file once") {
    const pack_folder data;
    for (const char* const key : {"a", "kept", "rooms/b", "z"}) {
        pack_folder::write(data.root / key, "old");
    }
    keel::folder_watcher watcher{data.root};
    CHECK(watcher.poll().empty());

    fs::remove(data.root / "a");
    fs::remove(data.root / "z");
    pack_folder::write(data.root / "rooms/b", "newer");
    pack_folder::write(data.root / "rooms/cellar/c", "");
    CHECK(watcher.poll() == keys{"a", "rooms/b", "rooms/cellar/c", "z"});
    CHECK(watcher.poll().empty());
}

TEST_CASE("a watcher notices a second write of the same size and time") {
    const pack_folder data;
    pack_folder::write(data.root / "room", "one");
    const fs::file_time_type time = fs::last_write_time(data.root / "room");
    keel::folder_watcher watcher{data.root};

    pack_folder::write(data.root / "room", "two");
    fs::last_write_time(data.root / "room", time);
    CHECK(watcher.poll() == keys{"room"});
}

TEST_CASE("a watcher notices that an older file has taken a file's place") {
    const pack_folder data;
    pack_folder::write(data.root / "room", "one");
    const fs::file_time_type time = fs::last_write_time(data.root / "room");
    fs::last_write_time(data.root / "room", time - std::chrono::hours{1});
    keel::folder_watcher watcher{data.root};

    fs::last_write_time(data.root / "room", time - std::chrono::hours{2});
    CHECK(watcher.poll() == keys{"room"});
}

TEST_CASE("a watcher passes over the program's own save, and no other") {
    const pack_folder data;
    keel::folder_watcher watcher{data.root};
    pack_folder::write(data.root / "other", "text");
    keel::save({}, 1, data.root / "own").value();
    watcher.mark_seen("./own");
    CHECK(watcher.poll() == keys{"other"});

    keel::save({}, 2, data.root / "own").value();
    CHECK(watcher.poll() == keys{"own"});

    fs::remove(data.root / "own");
    watcher.mark_seen("own");
    CHECK(watcher.poll().empty());
}

TEST_CASE("a watcher passes over hidden files and links") {
    const pack_folder data;
    keel::folder_watcher watcher{data.root};
    for (const char* const key : {".room.swp", ".git/index", "rooms/.hall.swp", "room"}) {
        pack_folder::write(data.root / key, "text");
    }
#if !defined(_WIN32)
    fs::create_directory_symlink(data.root, data.root / "loop");
    fs::create_symlink("room", data.root / "alias");
#endif
    CHECK(watcher.poll() == keys{"room"});
}

#if defined(__linux__)
TEST_CASE("a watcher does not take a folder that it cannot read for an empty one") {
    const pack_folder data;
    pack_folder::write(data.root / "rooms/hall", "old");
    pack_folder::write(data.root / "kept", "old");
    keel::folder_watcher watcher{data.root};
    pack_folder::write(data.root / "rooms/hall", "newer");

    // Permissions do not stop the superuser, but a lack of file descriptors does.
    rlimit usual{};
    REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    const rlimit none{0, usual.rlim_max};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &none) == 0);
    const keys blind = watcher.poll();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(blind.empty());
    REQUIRE(!watcher.status());
    CHECK(watcher.status().error().code() == keel::errc::io_failed);

    CHECK(watcher.poll() == keys{"rooms/hall"});
    CHECK(watcher.status().has_value());
}
#endif

TEST_CASE("a watched folder may come and go") {
    const pack_folder data;
    keel::folder_watcher watcher{data.root / "later"};
    pack_folder::write(data.root / "later/room", "text");
    CHECK(watcher.poll() == keys{"room"});
    fs::remove_all(data.root / "later");
    CHECK(watcher.poll() == keys{"room"});
}

} // namespace
