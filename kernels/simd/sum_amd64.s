//go:build !purego

#include "textflag.h"

// TOTAL adds up the four float64s of Y0, into X0.
#define TOTAL \
	VEXTRACTF128 $1, Y0, X1; \
	VADDPD       X1, X0, X0; \
	VUNPCKHPD    X0, X0, X1; \
	VADDSD       X1, X0, X0

// func sum32(data unsafe.Pointer, n int) float64
TEXT ·sum32(SB), NOSPLIT, $0-24
	MOVQ   data+0(FP), SI
	MOVQ   n+8(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y3, Y3, Y3

by32:
	CMPQ         CX, $32
	JLT          by4
	VMOVUPS      (SI), Y1
	VMOVUPS      64(SI), Y2
	VADDPS       32(SI), Y1, Y1
	VADDPS       96(SI), Y2, Y2
	VADDPS       Y2, Y1, Y1
	VEXTRACTF128 $1, Y1, X2
	VCVTPS2PD    X1, Y1
	VCVTPS2PD    X2, Y2
	VADDPD       Y1, Y0, Y0
	VADDPD       Y2, Y3, Y3
	ADDQ         $128, SI
	SUBQ         $32, CX
	JMP          by32

by4:
	CMPQ      CX, $4
	JLT       total
	VCVTPS2PD (SI), Y1
	VADDPD    Y1, Y0, Y0
	ADDQ      $16, SI
	SUBQ      $4, CX
	JMP       by4

total:
	VADDPD Y3, Y0, Y0
	TOTAL

by1:
	DECQ      CX
	JLT       done
	VCVTSS2SD (SI)(CX*4), X1, X1
	VADDSD    X1, X0, X0
	JMP       by1

done:
	VZEROUPPER
	MOVSD X0, ret+16(FP)
	RET

// func sum64(data unsafe.Pointer, n int) float64
TEXT ·sum64(SB), NOSPLIT, $0-24
	MOVQ   data+0(FP), SI
	MOVQ   n+8(FP), CX
	VXORPD Y0, Y0, Y0

by16:
	CMPQ    CX, $16
	JLT     by4
	VMOVUPD (SI), Y1
	VMOVUPD 64(SI), Y2
	VADDPD  32(SI), Y1, Y1
	VADDPD  96(SI), Y2, Y2
	VADDPD  Y2, Y1, Y1
	VADDPD  Y1, Y0, Y0
	ADDQ    $128, SI
	SUBQ    $16, CX
	JMP     by16

by4:
	CMPQ   CX, $4
	JLT    total
	VADDPD (SI), Y0, Y0
	ADDQ   $32, SI
	SUBQ   $4, CX
	JMP    by4

total:
	TOTAL

by1:
	DECQ   CX
	JLT    done
	VADDSD (SI)(CX*8), X0, X0
	JMP    by1

done:
	VZEROUPPER
	MOVSD X0, ret+16(FP)
	RET
