#include "portable/golden.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace {

using namespace portable;

class Actor;

struct ActorData {
    std::string name;
    std::set<keel::ref<Actor>> followers;
    keel::shared_array<std::int16_t> route;
};

class Actor : public keel::object<Actor, ActorData> {};

const keel::catalog actors{keel::registry<Actor>{}};

keel::ref<Actor> actor(const char* name) {
    keel::ref<Actor> made = keel::make<Actor>();
    made->name = name;
    return made;
}

struct Tables {
    std::unordered_map<std::string, std::int32_t> scores;
    std::unordered_set<std::int64_t> marks;
    std::unordered_multimap<char, double> samples;

    bool operator==(const Tables&) const = default;
};

PORTABLE_TEST("unordered containers have one order") {
    Tables built{{{"zed", 1}, {"amy", -2}, {"\xC3\xA9va", 3}, {"", 4}},
                 {300, -1, 7, -4'000'000'000, 0},
                 {{'a', 2.5}, {'\xE9', 1}, {'a', -1}, {'b', 0}}};
    // The bytes of a negative char depend on the platform.
    expect(value_of(only_read<Tables>("unordered.keel", built)) == built);
    built.samples.erase('\xE9');
    expect(reproduced("unordered_ascii.keel", built) == built);
}

PORTABLE_TEST("seeded and loaded ids are the same everywhere, and others are random") {
    const keel::ref<Actor> leader = actor("leader");
    leader->followers = {actor("b"), actor("c"), actor("a")};
    keel::seed_ids(1);
    require_success(keel::to_bytes(actors, leader, {.ids = keel::ids::all}));
    expect(keel::persistent_id(*leader) == "Actor-fwgdb11t3jr8y");
    const auto loaded = value_of(only_read<keel::ref<Actor>>("ids.keel", leader, actors));
    expect(keel::persistent_id(*reproduced("ids.keel", loaded, actors)) == "Actor-n01dcxad");

    keel::seed_ids(std::nullopt);
    const std::vector<keel::ref<Actor>> others{actor("a"), actor("a")};
    for (const keel::ref<Actor>& each : others) {
        require_success(keel::to_bytes(actors, each, {.ids = keel::ids::all}));
    }
    expect(keel::persistent_id(*others[0]) != keel::persistent_id(*others[1]));
}

PORTABLE_TEST("a stream resends, retires and reuses") {
    keel::memory_pipe sent;
    keel::writer out{actors, sent};
    const keel::ref<Actor> leader = actor("leader");
    leader->followers = {actor("second"), actor("first")};
    leader->route = {1, -2, 3};
    require_success(out.write(leader));
    leader->followers = {actor("third")};
    leader->route = {4};
    out.resend(*leader);
    require_success(out.write(std::int32_t{7}));
    require_success(out.write(std::vector{leader, leader}));

    // The older stream does not send the leader again with its last message.
    for (const std::vector<std::byte>& bytes :
         {golden_bytes("stream.keel", {}), reproduced_bytes("stream_resent.keel", sent.bytes())}) {
        keel::memory_pipe arrived;
        require_success(arrived.write(bytes));
        keel::reader in{actors, arrived};
        const keel::ref<Actor> copy = value_of(in.read<keel::ref<Actor>>());
        expect(copy->followers.size() == 2 && copy->route[1] == -2);
        expect(value_of(in.read<std::int32_t>()) == 7);
        expect((*copy->followers.begin())->name == "third" && copy->route[0] == 4);
        expect(value_of(in.read<std::vector<keel::ref<Actor>>>()) == std::vector{copy, copy});
    }
}

template <class Letter>
class Player : public keel::object<Player<Letter>> {
public:
    Letter team = 0;

    friend constexpr auto describe(keel::tag<Player>) {
        return keel::members(keel::named("Player"), keel::member<&Player::team>());
    }
};

PORTABLE_TEST("a character that is negative only when it is sent again keeps its number") {
    keel::memory_pipe sent;
    keel::writer out{keel::catalog{keel::registry<Player<char>>{}}, sent};
    const std::vector players{keel::make<Player<char>>(), keel::make<Player<char>>()};
    require_success(out.write(players));
    for (const keel::ref<Player<char>>& each : players) {
        each->team = static_cast<char>(-3);
        require_success(out.write(each));
    }

    // The bytes of a negative char depend on the platform.
    const auto is_read_as = [](std::span<const std::byte> bytes, int team) {
        keel::memory_pipe arrived;
        require_success(arrived.write(bytes));
        keel::reader in{keel::catalog{keel::registry<Player<int>>{}}, arrived};
        const auto copies = value_of(in.read<std::vector<keel::ref<Player<int>>>>());
        require_success(in.skip());
        require_success(in.skip());
        return copies[0]->team == team && copies[1]->team == team;
    };
    expect(is_read_as(sent.bytes(), players[0]->team));
    expect(is_read_as(golden_bytes("stream_classes.keel", sent.bytes()), -3));
}

PORTABLE_TEST("a stream carries the changes of its objects") {
    keel::memory_pipe sent;
    keel::writer out{actors, sent};
    const keel::ref<Actor> leader = actor("the leader of a long and winding march");
    leader->followers = {actor("first")};
    require_success(out.write(leader));
    leader->route = {1, -2, 3};
    out.resend_changes();
    require_success(out.write(std::int32_t{1}));
    leader->name.insert(4, "new ");
    leader->followers = {actor("second")};
    (*leader->followers.begin())->route = leader->route;
    out.resend_changes();
    require_success(out.write(std::int32_t{2}));

    keel::memory_pipe arrived;
    require_success(arrived.write(reproduced_bytes("stream_changes.keel", sent.bytes())));
    keel::reader in{actors, arrived};
    const keel::ref<Actor> copy = value_of(in.read<keel::ref<Actor>>());
    expect(value_of(in.read<std::int32_t>()) == 1 && copy->route[1] == -2);
    expect(value_of(in.read<std::int32_t>()) == 2 && copy->name == leader->name);
    const Actor& follower = **copy->followers.begin();
    expect(follower.name == "second" && follower.route.data() == copy->route.data());
}

PORTABLE_TEST("long ids are kept in either form") {
    const keel::ref<Actor> leader = actor("leader");
    keel::set_persistent_id(*leader, "Actor-fwgdb11t3jr8y");
    const keel::byte_buffer saved =
        value_of(keel::to_bytes(actors, leader, {.ids = keel::ids::all}));
    const auto with_ids = value_of(keel::from_bytes<keel::ref<Actor>>(actors, saved));
    for (const keel::ref<Actor>& loaded : reproduced_forms("long_ids", with_ids, actors)) {
        expect(keel::persistent_id(*loaded) == "Actor-fwgdb11t3jr8y" && loaded->name == "leader");
    }
}

#if defined(HAS_JSON_AND_ZSTD)
PORTABLE_TEST("a typed text loads, and its comments and $schema are saved again") {
    const std::string typed = text_of(golden_bytes("typed.json", {}));
    const auto leader = value_of(keel::from_json<keel::ref<Actor>>(actors, typed));
    expect(leader->name == "leader" && leader->route.size() == 2 && leader->route[1] == -2);
    expect(leader->followers.size() == 1 && (*leader->followers.begin())->name == "scout");

    const std::string printed = value_of(keel::to_json(actors, leader));
    const std::string saved =
        text_of(reproduced_bytes("comments.json", std::as_bytes(std::span{printed})));
    const auto again = value_of(keel::from_json<keel::ref<Actor>>(actors, saved));
    expect(value_of(keel::to_json(actors, again)) == saved);
}
#endif

} // namespace
