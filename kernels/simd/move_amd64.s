//go:build !purego

#include "textflag.h"

// func widen(dst *float64, src *float32, n int)
TEXT ·widen(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX
	SUBQ $8, CX

by8:
	CMPQ       AX, CX
	JGT        by1
	PREFETCHT0 2048(SI)(AX*4)
	VCVTPS2PD  (SI)(AX*4), Y0
	VCVTPS2PD  16(SI)(AX*4), Y1
	VMOVUPD    Y0, (DI)(AX*8)
	VMOVUPD    Y1, 32(DI)(AX*8)
	ADDQ       $8, AX
	JMP        by8

by1:
	CMPQ      AX, n+16(FP)
	JGE       done
	VCVTSS2SD (SI)(AX*4), X0, X0
	VMOVSD    X0, (DI)(AX*8)
	INCQ      AX
	JMP       by1

done:
	VZEROUPPER
	RET

// func narrow(dst *float32, src *float64, n int)
TEXT ·narrow(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX
	SUBQ $8, CX

by8:
	CMPQ       AX, CX
	JGT        by1
	VCVTPD2PSY (SI)(AX*8), X0
	VCVTPD2PSY 32(SI)(AX*8), X1
	VMOVUPS    X0, (DI)(AX*4)
	VMOVUPS    X1, 16(DI)(AX*4)
	ADDQ       $8, AX
	JMP        by8

by1:
	CMPQ      AX, n+16(FP)
	JGE       done
	VCVTSD2SS (SI)(AX*8), X0, X0
	VMOVSS    X0, (DI)(AX*4)
	INCQ      AX
	JMP       by1

done:
	VZEROUPPER
	RET

// func find512(found, offsets, entries *uint64, n int, code int64) int
TEXT ·find512(SB), NOSPLIT, $0-48
	MOVQ         found+0(FP), DI
	MOVQ         offsets+8(FP), R8
	MOVQ         entries+16(FP), SI
	MOVQ         n+24(FP), R9
	VPBROADCASTQ code+32(FP), Z0
	XORQ         AX, AX
	XORQ         BX, BX

by8:
	CMPQ          AX, R9
	JGE           done
	VPCMPEQQ      (SI)(AX*8), Z0, K1
	VMOVDQU64     (R8)(AX*8), Z1
	VPCOMPRESSQ.Z Z1, K1, Z1         // to a register, as AMD's compressing store is slow
	VMOVDQU64     Z1, (DI)(BX*8)
	KMOVB         K1, DX
	POPCNTL       DX, DX
	ADDQ          DX, BX
	ADDQ          $8, AX
	JMP           by8

done:
	VZEROUPPER
	MOVQ BX, ret+40(FP)
	RET
