cmake_minimum_required(VERSION 3.24)
project(engine LANGUAGES CXX)

# An installed nlohmann/json is used where there is one; otherwise it is downloaded.
include(FetchContent)
FetchContent_Declare(nlohmann_json
  URL https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
  URL_HASH SHA256=d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d
  FIND_PACKAGE_ARGS 3.11)
FetchContent_MakeAvailable(nlohmann_json)

add_executable(engine engine.cpp)
target_link_libraries(engine PRIVATE nlohmann_json::nlohmann_json)
if(WIN32)
  target_link_libraries(engine PRIVATE ws2_32)
endif()
target_compile_features(engine PRIVATE cxx_std_17)
# A fused multiply-add rounds once where other languages round twice.
if(MSVC)
  target_compile_options(engine PRIVATE /fp:strict /utf-8)
else()
  target_compile_options(engine PRIVATE -ffp-contract=off)
endif()
# The build whose lines `explain` and `audit --lines` count. On macOS, `gcc` is Clang too.
if(COVERED)
  set(COUNTING "$<IF:$<CXX_COMPILER_ID:GNU>,--coverage,-fprofile-instr-generate;-fcoverage-mapping>")
  target_compile_options(engine PRIVATE "${COUNTING}")
  target_link_options(engine PRIVATE "${COUNTING}")
endif()
# The generator expression keeps Visual Studio and Xcode from adding a Release folder.
set_target_properties(engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
