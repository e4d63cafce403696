cmake_minimum_required(VERSION 3.15)
project(engine LANGUAGES C)

add_executable(engine engine.c)
target_compile_features(engine PRIVATE c_std_99)
if(WIN32)
  target_link_libraries(engine PRIVATE ws2_32)
else()
  target_link_libraries(engine PRIVATE m)
endif()
# A fused multiply-add rounds once where other languages round twice.
if(MSVC)
  target_compile_options(engine PRIVATE /fp:strict /utf-8)
else()
  target_compile_options(engine PRIVATE -ffp-contract=off)
endif()
# The build whose lines `explain` and `audit --lines` count. On macOS, `gcc` is Clang too.
if(COVERED)
  set(COUNTING "$<IF:$<C_COMPILER_ID:GNU>,--coverage,-fprofile-instr-generate;-fcoverage-mapping>")
  target_compile_options(engine PRIVATE "${COUNTING}")
  target_link_options(engine PRIVATE "${COUNTING}")
endif()
# The generator expression keeps Visual Studio and Xcode from adding a Release folder.
set_target_properties(engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
