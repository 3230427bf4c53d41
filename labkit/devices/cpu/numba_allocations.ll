; Stand-ins for Python's raw allocator, from which Numba's runtime takes its memory. Each passes
; the request on, and logs it if it came from that runtime. They may run on any thread.
; Pointers are typed, because the LLVM in llvmlite 0.44 reads no others by default.
;
; @state is numba_allocations.py's State:
;   0 malloc  1 realloc  2 free  3 lowest caller  4 highest caller  5 log  6 capacity  7 events

@state = global [8 x i64] zeroinitializer

declare i8* @llvm.returnaddress(i32)

define private i64* @field(i64 %index) {
  %address = getelementptr [8 x i64], [8 x i64]* @state, i64 0, i64 %index
  ret i64* %address
}

define private i64 @get(i64 %index) {
  %address = call i64* @field(i64 %index)
  %value = load i64, i64* %address
  ret i64 %value
}

; An event is a block's address and its size, which is 0 when the block is freed.
define private void @log(i8* %caller, i8* %block, i64 %size) {
  %from = ptrtoint i8* %caller to i64
  %lowest = call i64 @get(i64 3)
  %highest = call i64 @get(i64 4)
  %above = icmp uge i64 %from, %lowest
  %below = icmp ule i64 %from, %highest
  %is_numba = and i1 %above, %below
  br i1 %is_numba, label %count, label %done
count:
  %events = call i64* @field(i64 7)
  %number = atomicrmw add i64* %events, i64 1 seq_cst
  %capacity = call i64 @get(i64 6)
  %fits = icmp ult i64 %number, %capacity
  br i1 %fits, label %write, label %done
write:
  %start = call i64 @get(i64 5)
  %log = inttoptr i64 %start to [2 x i64]*
  %first = getelementptr [2 x i64], [2 x i64]* %log, i64 %number, i64 0
  %second = getelementptr [2 x i64], [2 x i64]* %log, i64 %number, i64 1
  %address = ptrtoint i8* %block to i64
  store i64 %address, i64* %first
  store i64 %size, i64* %second
  br label %done
done:
  ret void
}

define i8* @labkit_raw_malloc(i8* %context, i64 %size) {
  %caller = call i8* @llvm.returnaddress(i32 0)
  %address = call i64 @get(i64 0)
  %malloc = inttoptr i64 %address to i8* (i8*, i64)*
  %block = call i8* %malloc(i8* %context, i64 %size)
  call void @log(i8* %caller, i8* %block, i64 %size)
  ret i8* %block
}

define i8* @labkit_raw_realloc(i8* %context, i8* %old, i64 %size) {
  %caller = call i8* @llvm.returnaddress(i32 0)
  call void @log(i8* %caller, i8* %old, i64 0)
  %address = call i64 @get(i64 1)
  %realloc = inttoptr i64 %address to i8* (i8*, i8*, i64)*
  %block = call i8* %realloc(i8* %context, i8* %old, i64 %size)
  call void @log(i8* %caller, i8* %block, i64 %size)
  ret i8* %block
}

define void @labkit_raw_free(i8* %context, i8* %block) {
  %caller = call i8* @llvm.returnaddress(i32 0)
  call void @log(i8* %caller, i8* %block, i64 0)
  %address = call i64 @get(i64 2)
  %free = inttoptr i64 %address to void (i8*, i8*)*
  call void %free(i8* %context, i8* %block)
  ret void
}
