// keel::json brings keel's headers and the consumer's own RapidJSON.

#include <keel/fwd.hpp>

#include <rapidjson/reader.h>

#if defined(EXPECT_JSON) && !defined(HAS_CONSUMERS_JSON)
#error "this is the machine's RapidJSON"
#endif
