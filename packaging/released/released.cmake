# Keeps programs building that use the header paths and names of an earlier release.
target_sources(weft PRIVATE ${CMAKE_CURRENT_LIST_DIR}/names.cpp)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/names.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(weft INTERFACE $<INSTALL_INTERFACE:include/weft>)
set(released_headers ${CMAKE_CURRENT_BINARY_DIR}/released)

if(PROJECT_IS_TOP_LEVEL)
  install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-DTO=${released_headers}\" -P
                                \"${CMAKE_CURRENT_LIST_DIR}/write_headers.cmake\" COMMAND_ERROR_IS_FATAL ANY)")
  install(DIRECTORY ${released_headers}/ DESTINATION include/weft)
else()
  # A project that builds Weft as a part of itself never installs it.
  execute_process(COMMAND ${CMAKE_COMMAND} -DTO=${released_headers} -P ${CMAKE_CURRENT_LIST_DIR}/write_headers.cmake
                  COMMAND_ERROR_IS_FATAL ANY)
  target_include_directories(weft INTERFACE $<BUILD_INTERFACE:${released_headers}>)
endif()
